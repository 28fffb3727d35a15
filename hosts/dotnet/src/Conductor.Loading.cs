using System.Runtime.InteropServices;
using static Barline.Interop;

namespace Barline;

// What a game can do about loading. None of it is needed for music to play.
public sealed partial class Conductor
{
    /// <summary>The bytes of decoded audio in memory.</summary>
    public long MemoryUsed => Usage().Memory;

    /// <summary>How many events were lost because nothing polled for them.</summary>
    public long LostEvents => Usage().LostEvents;

    /// <summary>Figures that a game can log.</summary>
    public MusicStats Stats => new(Usage());

    /// <summary>How much has been read of all that will be held, from 0 to 1, for a loading screen.</summary>
    public float LoadProgress => Check(Native.barline_load_progress(handle, out float share)) ? share : 0;

    /// <summary>Starts to load a segment, and keeps it: all of it if the budget allows, or else its head.</summary>
    public void Preload(string segment)
    {
        using Utf8 name = new(segment);
        Check(Native.barline_preload_segment(handle, name));
    }

    /// <summary>Frees a segment's audio once it is not playing. It is loaded again when it is asked for.</summary>
    public void Release(string segment)
    {
        using Utf8 name = new(segment);
        Check(Native.barline_release_segment(handle, name));
    }

    /// <summary>Whether a segment could enter now, at its start.</summary>
    public bool IsReady(string segment)
    {
        using Utf8 name = new(segment);
        return Check(Native.barline_is_segment_ready(handle, name, out byte isReady)) && isReady != 0;
    }

    /// <summary>
    /// Preloads a segment or all of the audio, as far as the budget allows, and waits. It is for a loading screen, or
    /// for rendering faster than real time. Other threads can use the conductor meanwhile.
    /// </summary>
    public void WaitUntilLoaded(string? segment = null)
    {
        using Utf8 name = new(segment);
        Check(Native.barline_wait_until_loaded(handle, name));
    }

    /// <summary>Why files have failed to load since the last call.</summary>
    public string[] TakeLoadErrors() => TakeLines(Native.barline_load_errors(handle, out var lines), lines);

    private RawUsage Usage()
    {
        Check(Native.barline_usage(handle, out var usage, SizeOf<RawUsage>()));
        return usage;
    }
}

/// <summary>BarlineUsage.</summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly struct RawUsage
{
    public readonly long Memory, LostEvents, Starved, LateCallbacks;
    public readonly float Load, PeakLoad;
    public readonly int Voices, Claims;
}
