//! Who last had a say in what plays: the game, or the score's `select` (SELECT-1).

use crate::model::score::Target;

#[derive(Default)]
pub(super) struct Say {
    has_game_chosen: bool,
    has_game_stepped_in: bool,
    is_unserved: bool,
    /// What was wanted before the `go` that is pending, and is again if that comes to nothing (ASK-12).
    pub wanted_before: Option<Target>,
}

impl Say {
    pub fn note_go(&mut self, is_selected: bool) {
        (self.has_game_chosen, self.is_unserved) = (self.has_game_chosen || !is_selected, false);
    }

    /// A push or a seek, neither of which asks for other music in the end.
    pub fn note_step_in(&mut self) {
        self.has_game_stepped_in = true;
    }

    pub fn note_failure(&mut self, is_selected: bool) {
        self.is_unserved |= is_selected;
    }

    /// Whether the last `go` was the score's own, and came to nothing for want of audio.
    pub fn is_unserved(&self) -> bool {
        self.is_unserved
    }

    /// Whether the game has left the music alone.
    pub fn is_untouched(&self) -> bool {
        self.keeps_start() && !self.has_game_stepped_in
    }

    /// Whether the game has at most interrupted or moved the score's own start.
    pub fn keeps_start(&self) -> bool {
        !self.has_game_chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn select_1_a_line_does_not_ask_again_over_the_games_own_go() {
        let mut say = Say::default();
        say.note_go(true);
        say.note_failure(true);
        assert!(say.is_unserved() && say.is_untouched());
        say.note_go(false);
        assert!(!say.is_unserved() && !say.keeps_start());
    }
}
