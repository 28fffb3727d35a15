//! `barline import`: a score from one of Godot's interactive, synchronized or playlist streams.

mod convert;
mod godot_text;
mod project;
mod segments;
mod stream;
mod transitions;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use barline::{Files, Folder, Score};

use crate::terminal::{say, warn};
use crate::{draft, output_file};
use convert::{Source, convert};
use project::{Document, Offer, Project};

#[derive(clap::Args)]
pub struct Args {
    /// A Godot 4 resource (.tres) or scene (.tscn)
    source: PathBuf,
    /// The score to write, which must not exist [default: the source's name with .toml]
    #[arg(short, long, value_name = "SCORE")]
    output: Option<PathBuf>,
    /// The node whose stream to take, in a scene that has several [default: the first]
    #[arg(long, value_name = "NODE")]
    stream: Option<String>,
    /// The folder that res:// stands for [default: found from the source]
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(!args.source.is_dir(), "{} is a folder; name a .tres or a .tscn in it", args.source.display());
    let document = Document::open(&on_disk, &args.source)?;
    let output = args.output.clone().unwrap_or_else(|| args.source.with_extension("toml"));
    draft::ensure_new(&output, "name another with -o")?;
    let folder = folder_of(&args.source)?;
    let root = match &args.project {
        Some(root) => root.canonicalize().with_context(|| format!("cannot open {}", root.display()))?,
        None => find_root(&folder, &document)?,
    };
    let offers = document.offers();
    let offer = choose(&offers, &args)?;
    let others = if args.stream.is_none() { &offers[1..] } else { &[] };
    let source = Source { path: &args.source, folder: &folder, document: &document, offer, others };
    let score = convert(Project::new(root, &on_disk), &source, folder_of(&output)?)?;
    output_file::write_new(&output, &score.text)?;

    say(format!("Wrote {}.", output.display()))?;
    score.losses.iter().try_for_each(say)?;
    score.absent.iter().for_each(|path| warn(format!("cannot read {}; the score needs it to play", path.display())));
    if let (true, Err(error)) = (score.absent.is_empty(), Score::open(&output)) {
        warn(format!("the score needs an edit before it loads: {error}"));
    }
    Ok(ExitCode::SUCCESS)
}

fn on_disk(folder: &Path) -> Box<dyn Files> {
    Box::new(Folder::new(folder))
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
