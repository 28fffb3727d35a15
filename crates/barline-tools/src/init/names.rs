//! What a file's name says: its words, its tempo, and whether a word names a layer or a part of a piece.

/// Words that name what plays, and so a layer.
const INSTRUMENTS: &str = "accordion acid ambience arp arpeggio atmos backing banjo bass bassline bassoon bell bongo \
    brass celesta celli cello chime choir chord clap clarinet click comp conga cymbal drone drum drumkit fiddle flute \
    fx glock gtr guitar harmony harp harpsichord hat hihat horn key kick layer lead mallet marimba melody oboe organ \
    ostinato pad perc percussion piano pizz pluck pulse rhodes rhythm riff sax sfx shaker snare stem string sub synth \
    taiko texture timpani tom trombone trumpet tuba viola violin vocal voice vox wind woodwind xylophone";
/// Those that are recognised at the end of a longer word too, as in `epiano`.
const ENDINGS: [&str; 9] = ["bass", "drums", "guitar", "hats", "perc", "piano", "strings", "synth", "vox"];
/// Words that name a stretch of a piece, and so never a layer.
const PARTS: &str = "bridge break chorus coda end ending fill in intro loop out outro part section to transition verse";

/// A file's name without its extension, its tempo or its track number.
#[derive(Clone, Debug, PartialEq)]
pub struct FileName {
    /// What stood between spaces, underscores and hyphens.
    pub words: Vec<String>,
    /// The number next to `bpm`.
    pub tempo: Option<f64>,
}

impl FileName {
    /// Reads the name of a file or a folder.
    pub fn new(stem: &str) -> FileName {
        let is_gap = |character: char| character.is_whitespace() || "_-()[],".contains(character);
        let mut words: Vec<String> = stem.split(is_gap).filter(|word| !word.is_empty()).map(Into::into).collect();
        let tempo = take_tempo(&mut words);
        let is_track_number = |word: &str| word.len() <= 3 && word.trim_end_matches('.').parse::<u32>().is_ok();
        if words.len() > 1 && is_track_number(&words[0]) {
            words.remove(0);
        }
        FileName { words, tempo }
    }
}

fn take_tempo(words: &mut Vec<String>) -> Option<f64> {
    let number = |word: &str| word.parse::<f64>().ok().filter(|tempo| (20.0..=400.0).contains(tempo));
    let (places, tempo) = (0..words.len()).find_map(|at| {
        let word = words[at].to_lowercase();
        let rest = word.strip_suffix("bpm").or_else(|| word.strip_prefix("bpm"))?;
        let beside = |other: usize| Some((at.min(other)..=at.max(other), number(words.get(other)?)?));
        if rest.is_empty() {
            beside(at.wrapping_sub(1)).or_else(|| beside(at + 1))
        } else {
            Some((at..=at, number(rest)?))
        }
    })?;
    words.drain(places);
    Some(tempo)
}

/// The runs of letters in a word, split before capitals and in lower case: `SpookPad2` has `spook` and `pad`.
fn pieces(word: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_small = false;
    for character in word.chars() {
        if !character.is_alphabetic() || after_small && character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(character.to_lowercase().filter(|_| character.is_alphabetic()));
        after_small = character.is_lowercase();
    }
    spaced.split_whitespace().map(Into::into).collect()
}

fn is_among(list: &str, word: &str) -> bool {
    let listed = |piece: &str| list.split(' ').any(|known| known == piece || Some(known) == piece.strip_suffix('s'));
    pieces(word).iter().any(|piece| listed(piece))
}

/// Whether a word names an instrument or a layer.
pub fn is_instrument(word: &str) -> bool {
    let ends_like_one = pieces(word).iter().any(|piece| ENDINGS.iter().any(|ending| piece.ends_with(ending)));
    (is_among(INSTRUMENTS, word) || ends_like_one) && !is_among(PARTS, word)
}

/// Whether a word is a label such as `A`, `B2`, `1c` or `03`.
pub fn is_label(word: &str) -> bool {
    word.is_ascii() && word.chars().filter(|character| character.is_alphabetic()).count() <= 1
}

/// Whether a word names a stretch of a piece.
pub fn is_part(word: &str) -> bool {
    is_label(word) || is_among(PARTS, word)
}

/// Whether a word names a stinger.
pub fn is_stinger(word: &str) -> bool {
    is_among("jingle sting stinger", word)
}

/// Whether a word may name a stinger or an instrument.
pub fn is_hit(word: &str) -> bool {
    is_among("hit stab", word)
}

/// Whether a folder's name says what kind of files it holds, and so names no segment.
pub fn is_generic(folder: &str) -> bool {
    let kinds = "aiff audio bgm bounce export flac mp3 music ogg ost sound soundtrack track wav";
    kinds.split(' ').any(|kind| kind == folder.trim_end_matches('s'))
}

/// Whether a word marks one of several takes: `var2`, `alt`, `take3`, `rr1`.
pub fn is_take(word: &str) -> bool {
    is_among("alt rr take var variant variation", word)
}

/// Words as one name, the way that a score writes them.
pub fn joined(words: &[String]) -> String {
    words.join("_").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tempo_is_found_however_it_is_written() {
        for stem in ["Fight_97.5bpm_Drums", "01 Fight 97.5 BPM Drums", "Fight-Drums (bpm 97.5)", "BPM97.5_Fight_Drums"]
        {
            let name = FileName::new(stem);
            assert_eq!((joined(&name.words).as_str(), name.tempo), ("fight_drums", Some(97.5)), "{stem}");
        }
        assert_eq!(FileName::new("level_120").tempo, None);
    }

    #[test]
    fn instruments_are_found_inside_words_but_not_by_accident() {
        assert!(["SpookPad", "epiano", "Strings2", "DRUMS"].into_iter().all(is_instrument));
        assert!(!["LeadIn", "combat", "that", "Theme", "bottom"].into_iter().any(is_instrument));
    }
}
