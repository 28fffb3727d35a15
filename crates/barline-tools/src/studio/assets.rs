//! The page's files, which are built into the program.

use super::http::HttpResponse;

macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!("page/", $name)))),*]
    };
}

const FILES: &[(&str, &[u8])] = built_in![
    "api.js",
    "base.css",
    "desk.css",
    "desk.js",
    "dom.js",
    "icon.svg",
    "index.html",
    "keys.js",
    "live.js",
    "main.js",
    "palette.js",
    "panels.css",
    "panels/fields.js",
    "panels/findings.js",
    "panels/gains.js",
    "panels/graph.js",
    "panels/map.js",
    "panels/requests.js",
    "panels/rules.js",
    "panels/takes.js",
    "panels/text.js",
    "segments.js",
    "tabs.js",
    "timeline.css",
    "timeline.js",
    "timeline/lanes.js",
    "timeline/requests.js",
    "timeline/ruler.js",
    "timeline/view.js",
    "timeline/voices.js",
    "timeline/waveforms.js",
    "trace.js",
    "transport.js",
    "words.js",
    "written.js",
];

pub fn find(route: &str) -> Option<HttpResponse> {
    let route = if route.is_empty() { "index.html" } else { route };
    let &(name, bytes) = FILES.iter().find(|(name, _)| *name == route)?;
    let media_type = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(HttpResponse::new(200, media_type, bytes))
}
