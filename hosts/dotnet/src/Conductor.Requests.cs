using System;
using static Barline.Interop;

namespace Barline;

// Requests. None of them makes garbage, AskTogether aside.
public sealed partial class Conductor
{
    /// <summary>Asks for a segment, a group, "stop" or "return". On every game frame, use <see cref="Want"/>.</summary>
    public Ticket Go(string target)
    {
        using Utf8 name = new(target);
        return Given(Native.barline_go(handle, name, out ulong ticket), ticket);
    }

    /// <summary>
    /// <see cref="Go"/>, for a game that asks on every frame: an intro plays once, and an ending stays over.
    /// </summary>
    public Ticket Want(string target)
    {
        using Utf8 name = new(target);
        return Given(Native.barline_want(handle, name, out ulong ticket), ticket);
    }

    /// <summary>Interrupts the music until <see cref="Pop"/>. The highest priority plays.</summary>
    public Ticket Push(string target, int priority = 0)
    {
        using Utf8 name = new(target);
        return Given(Native.barline_push(handle, name, priority, out ulong ticket), ticket);
    }

    /// <summary>Ends the interruption by a target, or the topmost one. The music returns to where it was.</summary>
    public Ticket Pop(string? target = null)
    {
        using Utf8 name = new(target);
        return Given(Native.barline_pop(handle, name, out ulong ticket), ticket);
    }

    /// <summary>Sets a parameter to a number.</summary>
    public Ticket Set(string parameter, float value)
    {
        using Utf8 name = new(parameter);
        return Given(Native.barline_set(handle, name, value, out ulong ticket), ticket);
    }

    /// <summary>Sets a parameter that is true or false.</summary>
    public Ticket Set(string parameter, bool value) => Set(parameter, value ? 1f : 0f);

    /// <summary>Sets a parameter to one of its named states.</summary>
    public Ticket Set(string parameter, string state)
    {
        using Utf8 name = new(parameter), value = new(state);
        return Given(Native.barline_set_state(handle, name, value, out ulong ticket), ticket);
    }

    /// <summary>Plays a stinger on its grid.</summary>
    public Ticket Stinger(string stinger)
    {
        using Utf8 name = new(stinger);
        return Given(Native.barline_stinger(handle, name, out ulong ticket), ticket);
    }

    /// <summary>Starts a clip on a frame, or now. If the frame has been rendered, the request is dropped.</summary>
    public Ticket PlayAt(string clip, long? frame = null)
    {
        using Utf8 name = new(clip);
        return Given(Native.barline_play_at(handle, name, frame ?? Native.Now, out ulong ticket), ticket);
    }

    /// <summary>Starts a clip on a grid, such as "bar" or "1/8", of a named clock or, with null, the score.</summary>
    public Ticket PlayOn(string clip, string? clock, string grid)
    {
        using Utf8 name = new(clip), on = new(clock), at = new(grid);
        return Given(Native.barline_play_on(handle, name, on, at, out ulong ticket), ticket);
    }

    /// <summary>Makes any request, written as a line of a script: "pause", "go boss at beat fade 1s".</summary>
    public Ticket Ask(string line)
    {
        using Utf8 text = new(line);
        return Given(Native.barline_ask(handle, text, out ulong ticket), ticket);
    }

    /// <summary>The same, as if it were asked on a later frame.</summary>
    public Ticket AskAt(long frame, string line)
    {
        using Utf8 text = new(line);
        return Given(Native.barline_ask_at(handle, frame, text, out ulong ticket), ticket);
    }

    /// <summary>Makes several requests on one frame, in order: all of them or, on failure, none.</summary>
    public unsafe Ticket[] AskTogether(params string[] lines)
    {
        var texts = new Utf8[(lines ?? throw new ArgumentNullException(nameof(lines))).Length];
        var tickets = new Ticket[lines.Length];
        try
        {
            for (int place = 0; place < lines.Length; place++)
            {
                texts[place] = new(lines[place]);
            }
            // A Utf8 is one pointer and a Ticket one number, so these are the arrays that C expects.
            fixed (Utf8* text = texts)
            fixed (Ticket* ticket = tickets)
            {
                Check(Native.barline_ask_together(handle, (IntPtr*)text, lines.Length, ticket));
            }
            return tickets;
        }
        finally
        {
            Array.ForEach(texts, text => text.Dispose());
        }
    }

    private static Ticket Given(int status, ulong ticket)
    {
        Check(status);
        return new(ticket);
    }
}
