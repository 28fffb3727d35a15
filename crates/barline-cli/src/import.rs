//! `barline import`: a score from one of Godot's interactive, synchronized or playlist streams.

mod godot_text;
mod project;
mod segments;
mod stream;
mod transitions;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};

use crate::draft::{self, Draft, Names};
use crate::terminal::{say, warn};
use project::{Document, Offer, Project};
use segments::{Then, Writer, stem};
use stream::Stream;

#[derive(clap::Args)]
pub struct Args {
    /// A Godot 4 resource (.tres) or scene (.tscn)
    source: PathBuf,
    /// The score to write, which must not exist [default: the source's name with .toml]
    #[arg(short, long, value_name = "SCORE")]
    output: Option<PathBuf>,
    /// The node whose stream to take, in a scene that has several [default: the first]
    #[arg(long, value_name = "NAME")]
    stream: Option<String>,
    /// The folder that res:// stands for [default: found from the source]
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let document = Document::open(&args.source)?;
    let output = args.output.clone().unwrap_or_else(|| args.source.with_extension("toml"));
    draft::ensure_new(&output, "name another with -o")?;
    let folder = folder_of(&args.source)?;
    let root = match &args.project {
        Some(root) => root.canonicalize().with_context(|| format!("cannot open {}", root.display()))?,
        None => find_root(&folder, &document)?,
    };
    let offers = document.offers();
    let offer = choose(&offers, &args)?;
    let mut project = Project::new(root);
    let stream = project.stream(&document, &folder, offer).with_context(|| format!("in {}", args.source.display()))?;

    let (draft, names, folder) = (Draft::default(), Names::default(), folder_of(&output)?);
    let mut writer = Writer { draft, names, lost: project.lost, absent: Vec::new(), folder };
    match &stream {
        None => bail!("{} has no interactive, synchronized or playlist stream", args.source.display()),
        Some(Stream::Interactive(music)) if music.clips.is_empty() => bail!("{} has no clips", args.source.display()),
        Some(Stream::Interactive(music)) => writer.interactive(music),
        Some(stream) => {
            let name = writer.names.claim(&stem(&args.source), "music");
            writer.draft.set("start", &name);
            writer.stream(&name, Some(stream), Then::AsItIs);
        }
    }
    carry_player(offer, &mut writer);
    for other in offers.iter().filter(|other| args.stream.is_none() && other.name != offer.name) {
        writer.lost.push(format!("the stream of `{}` needs a score of its own: use --stream", other.name));
    }
    let mut seen = HashSet::new();
    writer.lost.retain(|loss| seen.insert(loss.clone()));

    let losses = writer.lost.iter().map(|loss| format!("- {loss}"));
    let heading = if writer.lost.is_empty() { "Everything was carried over." } else { "Not carried over:" };
    let source = args.source.file_name().unwrap_or_default().to_string_lossy();
    let remarks: Vec<String> =
        [format!("Imported from Godot's {source}."), heading.into()].into_iter().chain(losses).collect();
    let text = writer.draft.text(&remarks);
    draft::save(&output, &text)?;

    say(format!("Wrote {}.", output.display()))?;
    remarks[1..].iter().try_for_each(say)?;
    writer.absent.iter().for_each(|path| warn(format!("cannot read {}; the score needs it to play", path.display())));
    if let (true, Err(error)) = (writer.absent.is_empty(), barline::Score::open(&output)) {
        warn(format!("the score needs an edit before it loads: {error}"));
    }
    Ok(ExitCode::SUCCESS)
}

fn folder_of(file: &Path) -> Result<PathBuf> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.canonicalize().with_context(|| format!("cannot open the folder {}", folder.display()))
}

/// The nearest folder with a `project.godot` or, in part of a project, with one of the files that the source names.
fn find_root(folder: &Path, document: &Document) -> Result<PathBuf> {
    let has = |root: &Path, path: &str| root.join(path).exists() || root.join(format!("{path}.import")).exists();
    let root = (folder.ancestors().find(|root| has(root, "project.godot")))
        .or_else(|| folder.ancestors().find(|root| document.paths().any(|path| has(root, path))))
        .or_else(|| document.paths().next().is_none().then_some(folder));
    let missing = || {
        anyhow!("no folder from {} up has a project.godot; name the one for res:// with --project", folder.display())
    };
    root.map(Path::to_owned).ok_or_else(missing)
}

fn choose<'a>(offers: &'a [Offer<'a>], args: &Args) -> Result<&'a Offer<'a>> {
    let source = args.source.display();
    match (&args.stream, offers) {
        (_, []) => bail!("{source} has no interactive, synchronized or playlist stream"),
        (None, [first, ..]) => Ok(first),
        (Some(name), _) => offers.iter().find(|offer| offer.name == name).with_context(|| {
            let names: Vec<&str> = offers.iter().map(|offer| offer.name).collect();
            format!("{source} has no stream `{name}`; it has `{}`", names.join("`, `"))
        }),
    }
}

/// The node's volume becomes the master gain. Its pitch and its bus belong to the game.
fn carry_player(offer: &Offer<'_>, writer: &mut Writer) {
    let Some(player) = offer.player else { return };
    if let Some(volume) = player.number("volume_db") {
        writer.draft.set("gain", format!("{} dB", (volume * 100.0).round() / 100.0));
    }
    for key in ["pitch_scale", "bus", "parameters/switch_to_clip", "parameters/looping"] {
        if let Some(value) = player.text(key).filter(|value| !value.is_empty()) {
            writer.lost.push(format!("the `{key}` of the node `{}` is left out: {value}", offer.name));
        }
    }
}
