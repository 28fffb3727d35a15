using System;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using static Barline.Tests.Support;

namespace Barline.Tests;

/// <summary>A caller's mistakes: each gets an exception or silence, and harms nothing.</summary>
internal static class RefusalTests
{
    private static void Fails(Action act, ErrorKind kind, string words) =>
        Check(Throws<BarlineException>(act, words).Kind == kind);

    public static void BadRequestsLeaveTheMusicAsItWas()
    {
        using var score = Score.Open("score.toml");
        using var music = Conductor.Start(score);
        Fails(() => music.Go("combta"), ErrorKind.UnknownName, "did you mean `combat`?");
        Fails(() => music.Go(null!), ErrorKind.Argument, "target");
        Fails(() => music.Go("combat\0!"), ErrorKind.Argument, "zero character");
        Fails(() => music.Push("é"), ErrorKind.UnknownName, "é");
        Fails(() => music.Pop("nowhere"), ErrorKind.UnknownName, "nowhere");
        Fails(() => music.Preload("nowhere"), ErrorKind.UnknownName, "nowhere");
        Fails(() => music.Release("nowhere"), ErrorKind.UnknownName, "nowhere");
        Fails(() => music.AskTogether("pause", "go nowhere"), ErrorKind.UnknownName, "nowhere");
        Fails(() => music.Restore("pause"), ErrorKind.Invalid, "not a saved state");
        Fails(() => music.Renderer.SetOutputRate(1), ErrorKind.Invalid, "8000 to 384000");
        Throws<ArgumentNullException>(() => music.Reload(null!), "score");
        Throws<ArgumentOutOfRangeException>(() => Conductor.Start(score, new() { Voices = -1 }), "negative");
        float[] block = [1, 1, 1];
        Check(!music.Renderer.Render(block, 0) && block is [0, 0, 0]);
        Check(!music.Renderer.RenderPlanar(block, block) && !music.Renderer.RenderBuses(block, 1));

        var samples = new float[2 * FixtureFrames];
        AskForScript(music);
        Check(music.Renderer.Render(samples, 2) && IsExpected(samples));
    }

    public static void BadFilesNameTheirPlace()
    {
        Fails(() => Score.Open("absent.toml"), ErrorKind.IO, "absent.toml");
        using var throwing = ScoreFiles.FromStreams(_ => throw new IOException());
        Fails(() => Score.Open("score.toml", throwing), ErrorKind.IO, "score.toml");
        using var unreadable = ScoreFiles.FromStreams(_ => File.OpenWrite("script.txt"));
        Fails(() => Score.Open("score.toml", unreadable), ErrorKind.IO, "`read` callback failed");

        using var files = ScoreFiles.InMemory();
        files.Add("a.wav", "not audio"u8);
        Fails(() => Score.Parse("\ntemop = 120", files), ErrorKind.Invalid, "line 2");
        using var score = Score.Parse("tempo = 120\nsegments.a = { bars = 1, file = 'a.wav' }", files);
        using var music = Conductor.Start(score);
        Fails(() => music.WaitUntilLoaded("a"), ErrorKind.Audio, "a.wav");
        Check(music.TakeLoadErrors().Single().Contains("a.wav") && music.TakeLoadErrors().Length == 0);
    }

    public static void DisposingUnderARunningCallbackGivesItSilence()
    {
        using var score = Score.Open("score.toml");
        for (int round = 0; round < 20; round++)
        {
            var music = Conductor.Start(score);
            var block = new float[2 * 64];
            bool isDisposed = false;
            var audio = new Thread(() =>
            {
                while (music.Renderer.Render(block, 2) || !Volatile.Read(ref isDisposed))
                {
                    Thread.Yield();
                }
            });
            audio.Start();
            SpinWait.SpinUntil(() => music.Time.Rendered > 0);
            music.Renderer.SetOutputRate(44_100);
            music.Dispose();
            music.Dispose();
            Volatile.Write(ref isDisposed, true);
            audio.Join();
            Check(block.All(sample => sample == 0));
            Throws<ObjectDisposedException>(() => music.Go("combat"), "");
            Throws<ObjectDisposedException>(() => music.Renderer.SetOutputRate(48_000), "");
        }
    }

    public static void WhatIsNeverDisposedIsFreed()
    {
        var opener = StartAndForget();
        for (int round = 0; round < 3; round++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        // The native library holds it until the last handle goes.
        Check(!opener.IsAlive);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference StartAndForget()
    {
        var folder = new DirectoryInfo(".");
        Func<string, Stream> open = path => File.OpenRead(Path.Combine(folder.FullName, path));
        Conductor.Start(Score.Open("score.toml", ScoreFiles.FromStreams(open)));
        return new(open);
    }
}
