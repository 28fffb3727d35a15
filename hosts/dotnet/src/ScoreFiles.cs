using System;
using System.IO;
using static Barline.Interop;

namespace Barline;

/// <summary>Where a score and its audio come from, if not from a folder: memory, or the game's streams.</summary>
public sealed class ScoreFiles : IDisposable
{
    private ScoreFiles(int status, FilesHandle handle)
    {
        Check(status);
        Handle = handle;
    }

    internal FilesHandle Handle { get; }

    /// <summary>Makes an empty set of files, to be filled by <see cref="Add"/> and <see cref="AddSamples"/>.</summary>
    public static ScoreFiles InMemory() => new(Native.barline_files_in_memory(out var files), files);

    /// <summary>Makes files that are read from streams, such as those of a game's archive.</summary>
    /// <param name="open">
    /// Gives a new stream that can seek, which Barline disposes. Null or an exception means that the file is absent.
    /// It is called from several threads at once, never from the audio thread, and must not call Barline.
    /// </param>
    /// <param name="revision">Gives a number that changes when a file does, so that a reload reads it again.</param>
    public static ScoreFiles FromStreams(Func<string, Stream?> open, Func<string, long>? revision = null)
    {
        var table = StreamCallbacks.For(open ?? throw new ArgumentNullException(nameof(open)), revision);
        return new(Native.barline_files_from_callbacks(table, SizeOf<StreamCallbacks.Table>(), out var files), files);
    }

    /// <summary>Copies a score or an encoded audio file into memory. It replaces one with the same path.</summary>
    public unsafe void Add(string path, ReadOnlySpan<byte> bytes)
    {
        using Utf8 name = new(path);
        fixed (byte* first = bytes)
        {
            Check(Native.barline_files_add(Handle, name, first, bytes.Length));
        }
    }

    /// <summary>Copies interleaved samples, where full scale is 1, into memory as an audio file.</summary>
    public unsafe void AddSamples(string path, ReadOnlySpan<float> samples, int channels, int rate)
    {
        if (channels < 1 || samples.Length % channels != 0)
        {
            throw new ArgumentException("The samples are not whole frames of that many channels.", nameof(channels));
        }
        using Utf8 name = new(path);
        fixed (float* first = samples)
        {
            int frames = samples.Length / channels;
            Check(Native.barline_files_add_samples(Handle, name, first, frames, (uint)channels, (uint)rate));
        }
    }

    /// <summary>Frees the files. Scores that were opened from them keep what they need.</summary>
    public void Dispose() => Handle.Dispose();
}
