namespace Barline;

/// <summary>What happened. Later versions add kinds; ignore those that you do not know.</summary>
public enum EventKind
{
    /// <summary>No kind, or one that this interface has no number for.</summary>
    None = 0,
    /// <summary>A request was stamped with this frame.</summary>
    Asked = 1,
    /// <summary>A boundary was chosen.</summary>
    Scheduled = 2,
    /// <summary>The boundary, or its frame, changed.</summary>
    Rescheduled = 3,
    /// <summary>The audio was not ready, so it takes a later boundary.</summary>
    Deferred = 4,
    /// <summary>The request has no boundary yet.</summary>
    Waiting = 5,
    /// <summary>Outcome: a segment started, other than as a loop of itself, or the music stopped.</summary>
    Entered = 6,
    /// <summary>Outcome: a request that is not a transition took effect.</summary>
    Applied = 7,
    /// <summary>Outcome: the same thing was on its way, or playing.</summary>
    Merged = 8,
    /// <summary>Outcome: a later request took its place.</summary>
    Replaced = 9,
    /// <summary>Outcome: it was withdrawn.</summary>
    Cancelled = 10,
    /// <summary>Outcome: it could not happen in time, or there was no room.</summary>
    Dropped = 11,
    /// <summary>Outcome: it cannot happen.</summary>
    Failed = 12,
    /// <summary>A bar started. Its first beat follows.</summary>
    Bar = 13,
    /// <summary>A beat started.</summary>
    Beat = 14,
    /// <summary>The music passed a cue.</summary>
    Cue = 15,
    /// <summary>The segment started again.</summary>
    Loop = 16,
    /// <summary>A step of a grid, after the request "subscribe".</summary>
    Tick = 17,
    /// <summary>One of the last five will happen on this frame, after the request "foresee".</summary>
    Upcoming = 18,
    /// <summary>A layer joined.</summary>
    Joined = 19,
    /// <summary>A layer left.</summary>
    Left = 20,
    /// <summary>A clip or a stinger came to its end.</summary>
    Finished = 21,
    /// <summary>A new version of the score took over.</summary>
    Reloaded = 22,
    /// <summary>A voice ran out of audio and went silent.</summary>
    Starved = 23,
    /// <summary>A starved voice came back, in phase.</summary>
    Rejoined = 24,
    /// <summary>Some audio was not there when it was looked for.</summary>
    Outage = 25,
    /// <summary>That audio is there again.</summary>
    OutageEnded = 26,
    /// <summary>The oldest voice gave way, since there was no room for another.</summary>
    Stolen = 27,
    /// <summary>The sound device was lost. The music holds its position.</summary>
    DeviceLost = 28,
    /// <summary>A sound device was opened.</summary>
    DeviceOpened = 29,
}

/// <summary>What an event is about.</summary>
public enum Subject
{
    /// <summary>Nothing, or a request with no other subject.</summary>
    None = 0,
    /// <summary>A segment.</summary>
    Segment = 1,
    /// <summary>A group of segments.</summary>
    Group = 2,
    /// <summary>The end of the music.</summary>
    Stop = 3,
    /// <summary>The music that was interrupted or left.</summary>
    Return = 4,
    /// <summary>A layer of a segment.</summary>
    Layer = 5,
    /// <summary>A stinger.</summary>
    Stinger = 6,
    /// <summary>A clip.</summary>
    Clip = 7,
    /// <summary>A named clock.</summary>
    Clock = 8,
    /// <summary>An audio file.</summary>
    File = 9,
}

/// <summary>Why something did not happen, or not yet.</summary>
public enum Reason
{
    /// <summary>No reason, or one that this interface has no number for.</summary>
    None = 0,
    /// <summary>The audio was not loaded in time.</summary>
    NotReady = 1,
    /// <summary>The audio cannot be loaded. <see cref="Conductor.TakeLoadErrors"/> says why.</summary>
    LoadFailed = 2,
    /// <summary>A "cancel", a "withdraw" or a "pop" withdrew it.</summary>
    Withdrawn = 3,
    /// <summary>The segment that is playing was asked for.</summary>
    AlreadyPlaying = 4,
    /// <summary>An interruption with a higher priority is playing.</summary>
    Outranked = 5,
    /// <summary>Its frame has passed, or what it would change is committed.</summary>
    TooLate = 6,
    /// <summary>Too many things are pending.</summary>
    NoRoom = 7,
    /// <summary>It names something that the score does not have.</summary>
    Unknown = 8,
    /// <summary>A speed that the score cannot play, or a number that is not finite.</summary>
    OutOfRange = 9,
    /// <summary>It needs music, an interruption or a voice that is not there.</summary>
    NothingPlaying = 10,
    /// <summary>Its clock is stopped.</summary>
    ClockStopped = 11,
    /// <summary>The renderer has gone.</summary>
    Closed = 12,
}
