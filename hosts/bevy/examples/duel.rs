//! A duel in the terminal. Enter draws your sword; then press Enter on the beat, eight times, to win.
//!
//! It needs `assets/music`, which the README says how to fill. It opens no window, so Bevy's renderer is not built.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_barline::{BarlinePlugin, Beat, Music, MusicAppExt, MusicError};

const BLOWS_TO_WIN: u32 = 8;
/// The part of a beat, on each side of it, in which a blow lands.
const WINDOW: f32 = 0.2;

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Scene {
    #[default]
    Road,
    Duel,
}

#[derive(Resource)]
struct Keyboard(Mutex<mpsc::Receiver<()>>);

fn main() -> AppExit {
    let (press, presses) = mpsc::channel();
    std::thread::spawn(move || std::io::stdin().lines().try_for_each(|_| press.send(())));
    println!("You are on the road. Enter draws your sword, and Ctrl-D quits.");
    App::new()
        .add_plugins(MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(Duration::from_millis(5))))
        .add_plugins((AssetPlugin::default(), StatesPlugin, BarlinePlugin::new("music/score.toml")))
        .init_state::<Scene>()
        .music_follows([(Scene::Road, "explore"), (Scene::Duel, "combat")])
        .insert_resource(Keyboard(presses.into()))
        .add_systems(Update, (play, show_beats, show_errors))
        .run()
}

fn play(
    keyboard: Res<Keyboard>,
    scene: Res<State<Scene>>,
    mut next: ResMut<NextState<Scene>>,
    mut music: ResMut<Music>,
    mut exit: MessageWriter<AppExit>,
    mut blows: Local<u32>,
) {
    match keyboard.0.lock().expect("only this system locks it").try_recv() {
        Ok(()) => {}
        Err(mpsc::TryRecvError::Empty) => return,
        Err(mpsc::TryRecvError::Disconnected) => {
            exit.write(AppExit::Success);
            return;
        }
    }
    if *scene == Scene::Road {
        println!("A bandit! Strike on the beat.");
        *blows = 0;
        next.set(Scene::Duel);
    } else if music.playhead().bar_beat.is_some_and(|place| place.fraction.min(1.0 - place.fraction) < WINDOW) {
        *blows += 1;
        println!("A hit! That is {} of {BLOWS_TO_WIN}.", *blows);
        music.stinger("hit");
    } else {
        println!("Off the beat: you miss.");
    }
    music.set("intensity", *blows as f32 / BLOWS_TO_WIN as f32);
    if *blows == BLOWS_TO_WIN {
        println!("The bandit flees.");
        next.set(Scene::Road);
    }
}

fn show_beats(mut beats: MessageReader<Beat>, music: Res<Music>) {
    for beat in beats.read() {
        let segment = music.score().map_or("", |score| score.name(beat.segment));
        println!("{segment:>10} {}:{} {}", beat.bar, beat.beat, "*".repeat(beat.beat as usize));
    }
}

/// A game with `DefaultPlugins` has these in its log.
fn show_errors(
    mut errors: MessageReader<MusicError>,
    mut failures: MessageReader<bevy::asset::AssetLoadFailedEvent<bevy_barline::ScoreAsset>>,
    mut exit: MessageWriter<AppExit>,
) {
    errors.read().for_each(|MusicError(error)| eprintln!("{error}"));
    for failure in failures.read() {
        eprintln!("{}", failure.error);
        exit.write(AppExit::error());
    }
}
