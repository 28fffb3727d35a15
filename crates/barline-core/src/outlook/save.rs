//! The musical state, as the requests that would bring a renderer to it (STATE-4).
//!
//! Requests already have a text form that holds at any rate and survives a reload, so no other format is needed.

use super::Outlook;
use crate::model::request::{Fader, Go, Request, When};
use crate::model::score::{Draws, Enter, Id, SegmentId};
use crate::time::{Duration, Exact, Frame, Grid, Position, Ratio};

impl Outlook {
    /// The requests that, in one batch, put the music where it is on a frame.
    pub fn save(&self, frame: Frame) -> Vec<Request> {
        let (score, memory, transport) = (&self.arrangement.score, &self.course.memory, &self.course.transport);
        let (pass, time) = self.pass_at(frame);
        let values = self.values.iter().filter(|(id, _)| !score.parameters[*id].retired);
        let mut requests: Vec<Request> =
            values.map(|(id, &value)| Request::Set(id, value, Some(Duration::ZERO))).collect();
        requests.push(Request::Forget);
        requests.push(Request::Speed(transport.speed.final_speed(), Grid::Now, Duration::ZERO));
        requests.push(Request::Gain(Fader::Master, self.desk.master.to, When::Now, None));
        for (bus, strip) in self.desk.strips.iter().enumerate().map(|(index, strip)| (Id::from_index(index), strip)) {
            let gain = Request::Gain(Fader::Bus(bus), strip.gain, When::Now, None);
            requests.extend([gain, Request::Mute(bus, strip.mute), Request::Solo(bus, strip.solo)]);
        }
        let at = |segment| Enter::At(self.position(segment, time - pass.origin));
        let here = Go { target: pass.route.target(), enter: pass.route.segment.map(at), ..pass.route.way_back() };
        requests.push(Request::Jump(here.at(Grid::Now).fade(Duration::ZERO).restart().direct()));
        for (id, _) in score.segments.iter().filter(|(_, segment)| !segment.retired) {
            requests.extend(memory.left_at(id).map(|time| Request::LeftAt(id, self.position(id, time))));
        }
        let draws = score.choices.iter().map(|(id, _)| (id, memory.draws(id)));
        requests.extend(draws.filter(|draw| draw.1 != Draws::default()).map(|(id, draws)| Request::Drawn(id, draws)));
        requests.extend(memory.previous.map(Request::Previous));
        for (place, claim) in memory.claims.iter().enumerate() {
            let go = match pass.route.leads_to {
                _ if claim.id != pass.route.claim => claim.go,
                Some(onward) => onward.at(Grid::End).direct(),
                // A group is asked for as that group, so that it carries on.
                None if pass.route.is(claim.name, &self.arrangement) => Go::to(claim.name),
                None => Go::to(here.target),
            };
            requests.push(match place {
                0 => Request::Go(go),
                _ if go.target == claim.name => Request::Push(go, claim.priority),
                _ => Request::PushNamed(go, claim.priority, claim.name),
            });
        }
        requests.push(if transport.is_paused() { Request::Pause } else { Request::Resume });
        requests
    }

    fn position(&self, segment: SegmentId, time: Exact) -> Position {
        let layout = &self.arrangement.segments[segment];
        let seconds = Ratio::new(time.nearest().0.max(0) as u64, self.arrangement.rate.into());
        if layout.has_grid { layout.timeline.position_at(time) } else { Position::After(Duration::Seconds(seconds)) }
    }
}
