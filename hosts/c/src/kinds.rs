//! The kinds of event, subject and reason, as numbers that never change.

use barline::Mark;

/// What happened. The kinds are those of `barline render --events`.
/// cbindgen:rename-all=prefix:BARLINE_EVENT_
#[repr(C)]
#[derive(Clone, Copy)]
pub enum EventKind {
    /// No kind, or one that this interface has no number for.
    NONE = 0,
    /// A request was stamped with this frame.
    ASKED = 1,
    /// A boundary was chosen.
    SCHEDULED = 2,
    /// The boundary, or its frame, changed.
    RESCHEDULED = 3,
    /// The audio was not ready, so it takes a later boundary.
    DEFERRED = 4,
    /// The request has no boundary yet.
    WAITING = 5,
    /// Outcome: a segment started, other than as a loop of itself, or the music stopped.
    ENTERED = 6,
    /// Outcome: a request that is not a transition took effect.
    APPLIED = 7,
    /// Outcome: the same thing was on its way, or playing.
    MERGED = 8,
    /// Outcome: a later request took its place.
    REPLACED = 9,
    /// Outcome: it was withdrawn.
    CANCELLED = 10,
    /// Outcome: it could not happen in time, or there was no room.
    DROPPED = 11,
    /// Outcome: it cannot happen.
    FAILED = 12,
    /// A bar started. Its first beat follows.
    BAR = 13,
    /// A beat started.
    BEAT = 14,
    /// The music passed a cue.
    CUE = 15,
    /// The segment started again.
    LOOP = 16,
    /// A step of a grid, after the request "subscribe".
    TICK = 17,
    /// One of the last five will happen on this frame, after the request "foresee".
    UPCOMING = 18,
    /// A layer joined.
    JOINED = 19,
    /// A layer left.
    LEFT = 20,
    /// A clip or a stinger came to its end.
    FINISHED = 21,
    /// A new version of the score took over.
    RELOADED = 22,
    /// A voice ran out of audio and went silent.
    STARVED = 23,
    /// A starved voice came back, in phase.
    REJOINED = 24,
    /// Some audio was not there when it was looked for.
    OUTAGE = 25,
    /// That audio is there again.
    OUTAGE_ENDED = 26,
    /// The oldest voice gave way, since there was no room for another.
    STOLEN = 27,
    /// The sound device was lost. The music holds its position.
    DEVICE_LOST = 28,
    /// A sound device was opened.
    DEVICE_OPENED = 29,
    /// Never given. It keeps the type 32 bits wide.
    #[allow(dead_code)]
    MAX_ENUM = 0x7FFF_FFFF,
}

/// What an event is about.
/// cbindgen:rename-all=prefix:BARLINE_SUBJECT_
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Subject {
    NONE = 0,
    SEGMENT = 1,
    GROUP = 2,
    STOP = 3,
    RETURN = 4,
    LAYER = 5,
    STINGER = 6,
    CLIP = 7,
    CLOCK = 8,
    FILE = 9,
    /// Never given. It keeps the type 32 bits wide.
    #[allow(dead_code)]
    MAX_ENUM = 0x7FFF_FFFF,
}

/// Why something did not happen, or not yet.
/// cbindgen:rename-all=prefix:BARLINE_REASON_
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Reason {
    /// No reason, or one that this interface has no number for.
    NONE = 0,
    /// The audio was not loaded in time.
    NOT_READY = 1,
    /// The audio cannot be loaded. barline_load_errors says why.
    LOAD_FAILED = 2,
    /// A "cancel", a "withdraw" or a "pop" withdrew it.
    WITHDRAWN = 3,
    /// The segment that is playing was asked for.
    ALREADY_PLAYING = 4,
    /// An interruption with a higher priority is playing.
    OUTRANKED = 5,
    /// Its frame has passed, or what it would change is committed.
    TOO_LATE = 6,
    /// Too many things are pending.
    NO_ROOM = 7,
    /// It names something that the score does not have.
    UNKNOWN = 8,
    /// A speed that the score cannot play, or a number that is not finite.
    OUT_OF_RANGE = 9,
    /// It needs music, an interruption or a voice that is not there.
    NOTHING_PLAYING = 10,
    /// Its clock is stopped.
    CLOCK_STOPPED = 11,
    /// The renderer or the output was freed.
    CLOSED = 12,
    /// Never given. It keeps the type 32 bits wide.
    #[allow(dead_code)]
    MAX_ENUM = 0x7FFF_FFFF,
}

impl From<Mark> for EventKind {
    fn from(mark: Mark) -> EventKind {
        match mark {
            Mark::Bar(_) => EventKind::BAR,
            Mark::Beat(_) => EventKind::BEAT,
            Mark::Cue(..) => EventKind::CUE,
            Mark::Loop => EventKind::LOOP,
            Mark::Tick(..) => EventKind::TICK,
            _ => EventKind::NONE,
        }
    }
}

impl From<barline::EventKind> for EventKind {
    fn from(kind: barline::EventKind) -> EventKind {
        use barline::EventKind::*;
        match kind {
            Asked(_) => EventKind::ASKED,
            Scheduled(_) => EventKind::SCHEDULED,
            Rescheduled(_) => EventKind::RESCHEDULED,
            Deferred(_) => EventKind::DEFERRED,
            Waiting(_) => EventKind::WAITING,
            Entered => EventKind::ENTERED,
            Applied => EventKind::APPLIED,
            Merged(_) => EventKind::MERGED,
            Replaced(_) => EventKind::REPLACED,
            Cancelled(_) => EventKind::CANCELLED,
            Dropped(_) => EventKind::DROPPED,
            Failed(_) => EventKind::FAILED,
            Mark(mark) => mark.into(),
            Upcoming(_) => EventKind::UPCOMING,
            Joined => EventKind::JOINED,
            Left => EventKind::LEFT,
            Finished => EventKind::FINISHED,
            Reloaded => EventKind::RELOADED,
            Starved => EventKind::STARVED,
            Rejoined => EventKind::REJOINED,
            Outage(outage) if outage.reason.is_some() => EventKind::OUTAGE,
            Outage(_) => EventKind::OUTAGE_ENDED,
            Stolen => EventKind::STOLEN,
            DeviceLost => EventKind::DEVICE_LOST,
            DeviceOpened(_) => EventKind::DEVICE_OPENED,
            _ => EventKind::NONE,
        }
    }
}

impl From<barline::Subject> for Subject {
    fn from(subject: barline::Subject) -> Subject {
        use barline::Subject::*;
        use barline::Target;
        match subject {
            Music(Target::Segment(_)) => Subject::SEGMENT,
            Music(Target::Group(_)) => Subject::GROUP,
            Music(Target::Stop) => Subject::STOP,
            Music(Target::Return) => Subject::RETURN,
            Layer(..) => Subject::LAYER,
            Stinger(_) => Subject::STINGER,
            Clip(_) => Subject::CLIP,
            Clock(_) => Subject::CLOCK,
            File(_) => Subject::FILE,
            _ => Subject::NONE,
        }
    }
}

impl From<barline::Reason> for Reason {
    fn from(reason: barline::Reason) -> Reason {
        use barline::Reason::*;
        match reason {
            NotReady => Reason::NOT_READY,
            LoadFailed => Reason::LOAD_FAILED,
            Withdrawn => Reason::WITHDRAWN,
            AlreadyPlaying => Reason::ALREADY_PLAYING,
            Outranked => Reason::OUTRANKED,
            TooLate => Reason::TOO_LATE,
            NoRoom => Reason::NO_ROOM,
            Unknown => Reason::UNKNOWN,
            OutOfRange => Reason::OUT_OF_RANGE,
            NothingPlaying => Reason::NOTHING_PLAYING,
            ClockStopped => Reason::CLOCK_STOPPED,
            Closed => Reason::CLOSED,
            _ => Reason::NONE,
        }
    }
}
