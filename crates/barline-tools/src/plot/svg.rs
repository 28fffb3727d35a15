//! The few shapes that a plot is made of. All text goes through [`escaped`], so a name cannot become markup.

use barline_runtime::error::Escaped;

/// The mean width of a character at the plot's size, on the wide side.
const CHARACTER: f64 = 6.9;

const STYLE: &str = "\
text{font-size:13px;font-family:Helvetica,Arial,sans-serif;fill:#26303b}\
.title{font-size:16px;font-weight:bold}.strong{font-weight:bold}.quiet{fill:#5d6975}.alarm{fill:#b3261e}\
.paper{fill:#fff}.pass{fill:#e8edf2}.stripe{fill:#f6f8fa}.wave{fill:#6f8aa5;stroke:#6f8aa5;stroke-width:.6}\
.bar{stroke:#d5dce3}.tick{stroke:#5d6975}.wait{stroke:#1f5fa8;stroke-width:1.5}.lead{fill:#e5a13a}\
.guide{stroke:#1f5fa8;stroke-dasharray:2 3;opacity:.6}.stamp{fill:#26303b}.taken{fill:#1f5fa8}\
.open{fill:#fff;stroke:#1f5fa8;stroke-width:1.5}.cross{stroke:#a8450f;stroke-width:2}.fault{fill:#b3261e;opacity:.4}";

/// Which part of a line of text is at its point.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// Shapes, from the back to the front. A class is one of those in [`STYLE`].
#[derive(Default)]
pub struct Svg(String);

impl Svg {
    pub fn rectangle(&mut self, class: &str, (left, right): (f64, f64), (top, bottom): (f64, f64)) {
        self.path(class, &format!("M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}z"));
    }

    pub fn line(&mut self, class: &str, from: (f64, f64), to: (f64, f64)) {
        self.path(class, &format!("M{:.1} {:.1}L{:.1} {:.1}", from.0, from.1, to.0, to.1));
    }

    /// A shape whose outline is relative to a point.
    pub fn symbol(&mut self, class: &str, (x, y): (f64, f64), outline: &str) {
        self.path(class, &format!("M{x:.1} {y:.1}{outline}"));
    }

    pub fn path(&mut self, class: &str, outline: &str) {
        self.0 += &format!("<path class=\"{class}\" d=\"{outline}\"/>\n");
    }

    /// One line of text in pieces, each with its class.
    pub fn text(&mut self, (x, y): (f64, f64), anchor: Anchor, pieces: &[(&str, &str)]) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        let spans = pieces.iter().filter(|(_, text)| !text.is_empty());
        let spans: Vec<_> =
            spans.map(|(class, text)| format!("<tspan class=\"{class}\">{}</tspan>", escaped(text))).collect();
        if !spans.is_empty() {
            self.0 += &format!(
                "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>\n",
                spans.join("\u{2002}")
            );
        }
    }

    pub fn finish(self, title: &str, width: f64, height: f64) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\">\n<title>{}</title>\n<style>{STYLE}</style>\n\
             <rect class=\"paper\" width=\"{width}\" height=\"{height}\"/>\n{}</svg>\n",
            escaped(title),
            self.0
        )
    }
}

/// About how wide some text is drawn.
pub fn width_of(text: &str) -> f64 {
    text.chars().map(|character| if character < '\u{2e80}' { CHARACTER } else { 2.0 * CHARACTER }).sum()
}

/// As much of some text as fits in a width.
pub fn fitted(text: &str, width: f64) -> String {
    let mut kept: String = text.chars().take((width / CHARACTER) as usize).collect();
    if kept == text && width_of(text) <= width {
        return kept;
    }
    while width_of(&kept) + CHARACTER > width && kept.pop().is_some() {}
    if kept.is_empty() { kept } else { kept + "…" }
}

/// Text as XML can hold it, which has no way to write control characters, U+FFFE or U+FFFF.
fn escaped(text: &str) -> String {
    let text = Escaped(text).to_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(escaped("<a b=\"&\">\u{1}\u{ffff}"), "&lt;a b=\"&amp;\"&gt;\\u{1}\u{fffd}");
    }

    #[test]
    fn long_text_is_cut_to_fit() {
        assert_eq!([100.0, 29.0, 7.0].map(|width| fitted("combat", width)), ["combat", "com…", ""]);
    }
}
