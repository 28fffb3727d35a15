//! Saves the musical state as text, and restores it (STATE-4). The text is a header, then one request a line.

use barline_core::model::request::Saved;

use crate::script::{format_request, parse_request};
use crate::{Conductor, Error, ErrorKind, Request, Result, Score, Ticket};

const HEADER: &str = "barline-state";
const FORMAT: u32 = 2;

impl Conductor {
    /// The state that is being heard: segment and position, parameters, speed, gains, interruptions and variation.
    ///
    /// It is a few lines of text, by name, so it can be restored at another rate and into an edited score. Clips,
    /// named clocks, tails and fades are not in it.
    pub fn save(&mut self) -> String {
        let frame = self.audible().frame().max(crate::Frame(0));
        let requests = self.line.outlook.read().save(frame);
        let lines = requests.iter().map(|request| format_request(request, &self.score) + "\n");
        format!("{HEADER} {FORMAT}\n{}", lines.collect::<String>())
    }

    /// Goes to a saved state, `lead` from now. The ticket is that of the segment's entry.
    ///
    /// # Errors
    /// If the text is not a saved state, or names something that the score no longer has. Nothing is changed then.
    pub fn restore(&mut self, state: &str) -> Result<Ticket> {
        let requests = parse_state(state, &self.score, self.rate())?;
        let entry = state_entry(&requests)?;
        Ok(self.batch(&requests)?.nth(entry).unwrap_or(self.line.ticket))
    }
}

/// The place, among a saved state's requests, of the one that enters its segment.
pub fn state_entry(requests: &[Request]) -> Result<usize> {
    let entry =
        requests.iter().position(|request| matches!(request, Request::Saved(Saved::Place(..)) | Request::Jump(_)));
    entry.ok_or_else(|| Error::invalid("the saved state is cut short: it has no `saved place` line"))
}

/// The requests in a saved state.
pub fn parse_state(state: &str, score: &Score, rate: u32) -> Result<Vec<Request>> {
    let mut lines = (1..).zip(state.trim_start_matches('\u{feff}').lines());
    let format = lines.next().and_then(|(_, header)| header.trim().strip_prefix(HEADER)?.trim().parse::<u32>().ok());
    match format {
        Some(1..=FORMAT) => {}
        Some(later) => {
            let error = Error::new(ErrorKind::Unsupported, format!("the saved state is of format {later}"));
            return Err(error.with_help(format!("this version of Barline reads formats up to {FORMAT}")));
        }
        None => {
            return Err(
                Error::invalid("this is not a saved state").with_help(format!("one starts with `{HEADER} {FORMAT}`"))
            );
        }
    }
    let parse = |(number, line): (usize, &str)| {
        parse_request(line, score, rate).map_err(|error| error.on_line(number, line, 0..line.len()))
    };
    lines.filter(|(_, line)| !line.trim().is_empty()).map(parse).collect()
}
