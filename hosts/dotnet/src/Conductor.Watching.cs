using static Barline.Interop;

namespace Barline;

// What has happened, and where the music is.
public sealed partial class Conductor
{
    /// <summary>The clocks, as they are now.</summary>
    public MusicTime Time
    {
        get
        {
            Check(Native.barline_time(handle, out var time, SizeOf<RawTime>()));
            return new(time);
        }
    }

    /// <summary>Takes the next event, if there is one. Events come once each and in order, after any stall.</summary>
    public bool TryPoll(out MusicEvent next)
    {
        lock (names)
        {
            return Found(Native.barline_poll(handle, out var raw, SizeOf<RawEvent>()), raw, out next);
        }
    }

    /// <summary>
    /// The latest event about a ticket, polled or not. It is null before the request is stamped, and for an outcome
    /// that was polled thousands of requests ago.
    /// </summary>
    public MusicEvent? Status(Ticket ticket)
    {
        lock (names)
        {
            int status = Native.barline_ticket_status(handle, ticket.Number, out var raw, SizeOf<RawEvent>());
            return Found(status, raw, out var latest) ? latest : null;
        }
    }

    /// <summary>Where <see cref="Go"/> would land now, without asking. It is null if the target is playing.</summary>
    public MusicEvent? Preview(string target)
    {
        using Utf8 name = new(target);
        lock (names)
        {
            int status = Native.barline_preview(handle, name, out var raw, SizeOf<RawEvent>());
            return Found(status, raw, out var plan) ? plan : null;
        }
    }

    /// <summary>
    /// The last event that <see cref="TryPoll"/>, <see cref="Status"/> or <see cref="Preview"/> gave on any thread, in
    /// words for people. They may change.
    /// </summary>
    public string LastEventWords() => Take(Native.barline_last_event_words(handle, out var text), text);

    /// <summary>The same, as the line of JSON that <c>barline render --events</c> writes.</summary>
    public string LastEventJson() => Take(Native.barline_last_event_json(handle, out var text), text);

    /// <summary>Where the score or a named clock is: as it is being heard, or on a frame near now.</summary>
    public Playhead Playhead(string? clock = null, long? frame = null)
    {
        using Utf8 name = new(clock);
        lock (names)
        {
            Check(Native.barline_playhead(handle, name, frame ?? Native.Now, out var raw, SizeOf<RawPlayhead>()));
            return new(raw, names);
        }
    }

    /// <summary>
    /// The frame of a position, such as "3:1", in the pass that is being rendered or on a named clock. It is null in
    /// silence, and for a clock that is stopped.
    /// </summary>
    public long? FrameOf(string position, string? clock = null)
    {
        using Utf8 place = new(position), name = new(clock);
        return Check(Native.barline_frame_of(handle, name, place, out long frame)) ? frame : null;
    }

    /// <summary>
    /// The value that a parameter has reached; for a state, its place in the list. It is null for a parameter of a
    /// reloaded score that has not taken over yet.
    /// </summary>
    public float? Value(string parameter)
    {
        using Utf8 name = new(parameter);
        return Check(Native.barline_value(handle, name, out float value)) ? value : null;
    }

    /// <summary>Says how many seconds later than the device reports the player hears the music.</summary>
    public void SetCalibration(double seconds) => Check(Native.barline_set_calibration(handle, seconds));

    private bool Found(int status, in RawEvent raw, out MusicEvent found)
    {
        bool isFound = Check(status);
        found = isFound ? new(raw, names) : default;
        return isFound;
    }
}
