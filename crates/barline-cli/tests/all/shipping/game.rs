fn start_music(pack: &Path) -> barline::Result<(Conductor, Renderer)> {
    let score = Score::open(pack)?;
    let combat = score.segment(music_names::segments::COMBAT)?;
    let (mut music, renderer) = barline::start(&score, Settings::new(48_000))?;
    music.wait_until_loaded(combat)?;
    music.go(combat)?;
    Ok((music, renderer))
}
