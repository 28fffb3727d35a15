//! A second opinion: random scores and scripts, held against a model of the contract and against each other.
//!
//! | Part | Job |
//! |---|---|
//! | `case`, `text`, `stems`, `render` | A case as data, as a score and a script, as audio, and as the engine plays it |
//! | `plain`, `rich`, `dice` | Draw cases: with only what the model knows, and with everything |
//! | `world`, `judge` | The model, which shares no code with the engine, and how a render is held against it |
//! | `relations`, `resuming` | What must hold between two renders |
//! | `seeds`, `shrink` | Run the seeds, and print the smallest case that still fails |
//!
//! The seeds run from `BARLINE_FIRST_SEED` up to `BARLINE_SEEDS`, and `BARLINE_SHRINKS` failures are shown:
//!
//! ```sh
//! BARLINE_SEEDS=20000 cargo test --release -p barline --test all model:: -- --nocapture
//! ```
//!
//! A new key or request goes into `rich`, and the relations then cover it. If it changes which music plays, give it a
//! field in `case`, write it in `text`, draw it in `plain`, take it away in `shrink`, and say what it does in `world`.

mod case;
mod dice;
mod judge;
mod plain;
mod relations;
mod render;
mod resuming;
mod rich;
mod seeds;
mod shrink;
mod stems;
mod text;
mod world;

use std::collections::BTreeMap;

#[test]
fn the_engine_plays_what_the_model_plays() {
    hold_against_the_model("model", plain::case);
}

#[test]
fn the_engine_plays_what_the_model_plays_where_features_crowd() {
    hold_against_the_model("crowded", plain::crowded);
}

fn hold_against_the_model(name: &str, draw: fn(u64) -> case::Case) {
    let (mut judged, mut rendered, mut questions) = (0, 0, BTreeMap::<_, u32>::new());
    let checked = seeds::run(name, 200, draw, |case| {
        let agreement = judge::judge(case, &render::render(case).audio)?;
        (judged, rendered) = (judged + agreement.frames, rendered + case.frames);
        agreement.open_question.into_iter().for_each(|question| *questions.entry(question).or_default() += 1);
        Ok(())
    });
    println!("{judged} of {rendered} frames were judged. The rest came after these questions: {questions:#?}");
    checked.unwrap();
    // A model that gave up early on most cases would pass anything.
    assert!(rendered < 100 * 16 * case::BAR || 2 * judged > rendered);
}
