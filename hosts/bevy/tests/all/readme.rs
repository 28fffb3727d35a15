use bevy::prelude::*;
use bevy_barline::{BarlinePlugin, Beat, Music, MusicAppExt};

#[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scene {
    #[default]
    Road,
    Duel,
}

/// Add this after `DefaultPlugins`.
pub fn music_plugin(app: &mut App) {
    app.add_plugins(BarlinePlugin::new("music/score.toml"))
        .init_state::<Scene>()
        .music_follows([(Scene::Road, "explore"), (Scene::Duel, "combat")])
        .add_systems(OnEnter(Scene::Duel), draw_sword)
        .add_systems(Update, print_beats);
}

fn draw_sword(mut music: ResMut<Music>) {
    music.stinger("hit");
    music.set("intensity", 0.8);
}

fn print_beats(mut beats: MessageReader<Beat>) {
    for beat in beats.read() {
        println!("bar {}, beat {}", beat.bar, beat.beat);
    }
}
