//! `docs/shipping.md`, run as it is written.

mod music_names;

use std::path::Path;

use barline::{Conductor, Renderer, Score, Settings};

use crate::packs::tone;
use crate::workshop::Workshop;

include!("shipping/game.rs");

#[test]
fn the_page_takes_stems_to_a_pack_that_plays() {
    let page = include_str!("../../../../docs/shipping.md");
    let blocks = |language: &'static str| page.split("```").filter_map(move |block| block.strip_prefix(language));
    let shop = Workshop::new();
    for (name, hertz) in [("explore_harp", 220.0), ("combat_band", 330.0), ("combat_drums", 110.0)] {
        shop.audio(&format!("music/{name}.wav"), &tone(384_000, hertz / 48_000.0));
    }
    for line in blocks("sh\n").flat_map(str::lines) {
        shop.succeed(&line.strip_prefix("barline ").unwrap().split(' ').collect::<Vec<_>>());
    }
    let code = [include_str!("shipping/music_names.rs"), include_str!("shipping/game.rs")];
    assert_eq!(blocks("rust\n").collect::<Vec<_>>(), code);
    assert!(shop.read("music_names.rs").starts_with(code[0]));

    std::fs::remove_dir_all(shop.path("music")).unwrap();
    let (_music, mut renderer) = start_music(&shop.path("music.barline")).unwrap();
    let mut samples = vec![0.0; 2 * 12_000];
    renderer.render(&mut samples);
    assert!(samples.iter().any(|&sample| sample > 0.1));
}
