using System;

namespace Barline;

/// <summary>A call failed and changed nothing. The message gives the place, the fault and the fix.</summary>
public sealed class BarlineException : Exception
{
    internal BarlineException(ErrorKind kind, string message) : base(message) => Kind = kind;

    /// <summary>The kind of fault, for a program to act on.</summary>
    public ErrorKind Kind { get; }
}

/// <summary>Why a call failed. Later versions add kinds.</summary>
public enum ErrorKind
{
    /// <summary>An argument cannot be right.</summary>
    Argument = -1,
    /// <summary>A score, a request, a saved state or a setting is malformed, or cannot work.</summary>
    Invalid = -2,
    /// <summary>The score has nothing of that name.</summary>
    UnknownName = -3,
    /// <summary>A file is absent, or cannot be read.</summary>
    IO = -4,
    /// <summary>A file is not audio that Barline can decode, or it is damaged.</summary>
    Audio = -5,
    /// <summary>It needs a later version of Barline, or a feature that this build lacks.</summary>
    Unsupported = -6,
    /// <summary>It is past one of the stated limits.</summary>
    Limit = -7,
    /// <summary>Too many requests have no outcome yet. Nothing was asked; try again after the next block.</summary>
    QueueFull = -8,
    /// <summary>The renderer has gone.</summary>
    Closed = -9,
    /// <summary>A sound device cannot be found or opened.</summary>
    Device = -10,
    /// <summary>Another thread is in a call on this renderer.</summary>
    Busy = -11,
    /// <summary>A bug in Barline.</summary>
    Internal = -12,
}
