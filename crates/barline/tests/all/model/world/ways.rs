//! The points at which the model cannot say what happens.
//!
//! A *draw* may go any way that the contract allows. A *reading* is a question that the contract leaves with a few fair
//! answers: any will do, but it must be the same throughout a case. After an *open question* nothing more is judged.
//! When the contract answers a question, put the answer in its place.

#[derive(Clone, Default, PartialEq)]
pub struct Ways {
    /// The ways to take at the first forks of this stretch. At later ones it is the first way.
    given: Vec<usize>,
    /// How many ways each fork of this stretch had.
    forks: Vec<usize>,
    readings: Vec<(&'static str, usize)>,
    open_question: Option<&'static str>,
}

impl Ways {
    pub fn draw<T: Copy>(&mut self, options: &[T]) -> T {
        let way = self.given.get(self.forks.len()).copied().unwrap_or(0);
        self.forks.push(options.len());
        options[way]
    }

    pub fn reading<T: Copy + PartialEq, const N: usize>(&mut self, question: &'static str, answers: [T; N]) -> T {
        if answers.iter().all(|answer| *answer == answers[0]) {
            return answers[0];
        }
        if let Some(&(_, way)) = self.readings.iter().find(|(asked, _)| *asked == question) {
            return answers[way];
        }
        let way = self.draw(&std::array::from_fn::<_, N, _>(|way| way));
        self.readings.push((question, way));
        answers[way]
    }

    pub fn whether(&mut self, question: &'static str) -> bool {
        self.reading(question, [false, true])
    }

    pub fn open(&mut self, question: &'static str) {
        self.open_question.get_or_insert(question);
    }

    pub fn open_question(&self) -> Option<&'static str> {
        self.open_question
    }

    pub fn is_open(&self) -> bool {
        self.open_question.is_some()
    }

    /// Ends a stretch. Gives the ways with which to play it again, so that in the end each fork is taken each way.
    pub fn others(&mut self, before: &Ways) -> Vec<Ways> {
        let (given, forks) = (std::mem::take(&mut self.given), std::mem::take(&mut self.forks));
        let mut others = Vec::new();
        for (fork, &count) in forks.iter().enumerate().skip(given.len()) {
            for way in 1..count {
                let mut given = given.clone();
                given.resize(fork, 0);
                given.push(way);
                others.push(Ways { given, ..before.clone() });
            }
        }
        others
    }
}
