//! Parts of files, and what else a layer places in its pass (FORM-11).

use super::rig::*;

/// A segment of four bars, whose layer has these keys. `f` is a ruler of four bars.
fn layer(keys: &str) -> Rig {
    Rig::new(&format!(
        "tempo = 120\nstart = 'a'\nsegments.b.bars = 4\n[segments.a]\nbars = 4\n[segments.a.layers.l]\n{keys}"
    ))
    .file("f", mono(PASS, 48_000, ruler))
    .file("one", mono(PASS, 48_000, |_| 1.0))
}

/// A region of the ruler that starts on a frame, as a function of the frame.
fn part(at: usize, from: usize, length: usize) -> impl Fn(usize) -> f32 {
    move |frame| if (at..at + length).contains(&frame) { ruler(frame - at + from) } else { 0.0 }
}

#[test]
fn form_11_regions_add_where_they_overlap_and_ring_past_the_end() {
    let rig = layer(
        "regions = [{ file = 'f', at = '4:4', from = '2s', length = '1 bar', gain = '0.5x' }, \
         { file = 'f', at = '1:2', from = '1001 samples', length = '1 beat' }]",
    );
    let (early, late) = (part(BEAT, 1001, BEAT), part(15 * BEAT, BAR, BAR));
    assert_audio(&rig.render("", 2 * PASS).left, 0.0, |frame| {
        early(frame % PASS) + 0.5 * (late(frame) + frame.checked_sub(PASS).map_or(0.0, &late))
    });
}

#[test]
fn form_11_regions_that_meet_give_the_file_back_at_any_tempo_and_rate() {
    for (tempo, file_rate) in [(120.0, 48_000), (133.7, 48_000), (97.3, 44_100)] {
        let render = |keys: &str| {
            let rig = layer(keys).replace("tempo = 120", &format!("tempo = {tempo}"));
            rig.file("f", mono(5 * file_rate as usize, file_rate, noise)).render("", 3 * PASS).left
        };
        let beats: Vec<String> = (0..7)
            .map(|beat| format!("{{ file = 'f', at = '{beat} beats', from = '{beat} beats', length = '1 beat' }}"))
            .collect();
        let parts =
            render(&format!("regions = [{}, {{ file = 'f', at = '2:4', from = '7 beats' }}]", beats.join(", ")));
        let whole = render("file = 'f'");
        // A resampled file rings past its ends, where a region stops.
        let same = if file_rate == 48_000 { 0..parts.len() } else { 64..240_000 - 64 };
        assert_audio(&parts[same.clone()], 0.0, |frame| whole[same.start + frame]);
    }
}

#[test]
fn form_11_samples_are_the_files_own_frames() {
    let rig = layer("regions = [{ file = 'f', from = '22050 samples', length = '11025 samples' }]");
    let take = rig.file("f", mono(44_100, 44_100, |frame| frame as f32 / 44_100.0)).render("", BAR);
    assert_audio(&take.left, 1e-3, |frame| if frame < 12_000 { 0.5 + frame as f32 / 48_000.0 } else { 0.0 });
}

#[test]
fn form_11_a_region_has_fades_and_a_layer_an_envelope() {
    let faded = "regions = [{ file = 'one', at = '2:1', length = '1 bar', fade_in = '1 beat', fade_out = '1s' }]\ncurve = 'linear'";
    assert_audio(&layer(faded).render("", PASS).left, 1e-5, |frame| {
        progress(frame, BAR, BEAT) * (1.0 - progress(frame, 6 * BEAT, 2 * BEAT))
    });
    let rig = layer("file = 'one'\nenvelope = [['2:1', '0 dB'], ['3:1', '0.5x'], ['3:2', 'off']]");
    let shape = |frame| 1.0 - 0.5 * progress(frame % PASS, BAR, BAR) - 0.5 * progress(frame % PASS, 2 * BAR, BEAT);
    assert_audio(&rig.render("", 2 * PASS).left, 1e-5, shape);
    let sought = rig.render("0s seek 2:3", BAR).left;
    assert_audio(&sought[4_800..], 1e-5, |frame| shape(frame + 6 * BEAT));
}

#[test]
fn form_11_a_pass_is_entered_and_left_inside_a_region() {
    let rig = layer(
        "regions = [{ file = 'f', from = '3 beats', length = '3 bars' }, { file = 'f', at = '1:2', length = '1 beat' }]",
    );
    let take = rig.replace("start = 'a'", "start = 'b'").render("1s go a enter 2:2; 3s go b", 3 * BAR);
    assert_audio(&take.left, 1e-6, |frame| {
        let gain = progress(frame, BAR - RAMP, RAMP) - progress(frame, 7 * BEAT - RAMP, RAMP);
        gain * ruler(frame + 4 * BEAT)
    });
}

#[test]
fn form_11_a_pickup_of_a_layer_or_a_region_counts_under_ask_2() {
    let own = "file = 'f'\npickup = '1 beat'";
    for keys in [own, "regions = [{ file = 'f', at = '-1 beat' }]"] {
        let rig = layer(keys).replace("start = 'a'", "start = 'b'");
        for (stamp, entry) in [("1.4s", BAR), ("1.41s", 2 * BAR)] {
            assert_audio(&rig.render(&format!("{stamp} go a"), PASS).left, 0.0, part(entry - BEAT, 0, PASS));
        }
    }
}

#[test]
fn form_11_regions_repeat_with_their_layer_and_obey_its_condition() {
    let rig = layer("bars = 1\nwhen = 'on'\nregions = [{ file = 'f', at = '1:2', length = '1 beat' }]");
    let take = rig.top("parameters.on = false").render("1s set on true; 9s set on false", 2 * PASS);
    assert_audio(&take.left, 0.0, |frame| {
        part(BEAT, 0, BEAT)(frame % BAR) * f32::from((BAR..5 * BAR).contains(&frame))
    });
}

#[test]
fn form_11_a_reload_moves_a_region_that_is_sounding() {
    let rig = |from: &str| layer(&format!("regions = [{{ file = 'f', from = '{from}', length = '3 bars' }}]"));
    let mut offline = rig("0s").offline("");
    Take::of(&mut offline, BEAT, 512);
    offline.conductor().reload(&rig("1 beat").score()).unwrap();
    let after = Take::of(&mut offline, PASS - BEAT, 512).left;
    assert_audio(&after[3 * BEAT..], 0.0, part(0, 5 * BEAT, 2 * BAR));
}
