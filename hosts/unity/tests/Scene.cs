using System;
using System.Linq;
using System.Reflection;
using UnityEngine;

namespace Barline.Tests;

/// <summary>A GameObject with a player, whose messages are sent in the order that Unity's manual gives.</summary>
internal sealed class Scene : IDisposable
{
    private const BindingFlags Private = BindingFlags.Instance | BindingFlags.NonPublic;

    private Action update = null!;
    private Action<float[], int> filter = null!;

    public Scene(string scorePath = "Music/score.toml")
    {
        (AudioSettings.outputSampleRate, AudioSettings.dspTime) = (48_000, 100);
        Debug.Lines.Clear();
        Player = Attach(new() { scorePath = scorePath });
    }

    public AudioSource Source { get; } = new();
    public BarlinePlayer Player { get; private set; }

    public static void Send(object script, string message) => Method<Action>(script, message)();

    /// <summary>One block of stereo on the audio thread, and then one game frame.</summary>
    public void Step(float[] block)
    {
        Array.Clear(block, 0, block.Length);
        if (Source.isPlaying)
        {
            filter(block, 2);
        }
        AudioSettings.dspTime += block.Length / 2.0 / AudioSettings.outputSampleRate;
        update();
    }

    /// <summary>The audio of that many frames, in blocks of 800.</summary>
    public float[] Play(int frames) => Enumerable.Range(0, frames / 800).SelectMany(_ =>
    {
        var block = new float[2 * 800];
        Step(block);
        return block;
    }).ToArray();

    public void ChangeRate(int rate)
    {
        Source.Stop();
        AudioSettings.outputSampleRate = rate;
        AudioSettings.RaiseChange();
    }

    /// <summary>A new instance takes the old one's place, with its text and none of its other fields.</summary>
    public void ReloadDomain()
    {
        UnityEditor.AssemblyReloadEvents.RaiseReload();
        Send(Player, "OnDisable");
        var next = new BarlinePlayer();
        foreach (var field in typeof(BarlinePlayer).GetFields(Private | BindingFlags.Public))
        {
            if (field.FieldType == typeof(string) && !field.IsNotSerialized)
            {
                field.SetValue(next, field.GetValue(Player));
            }
        }
        Player = Attach(next);
    }

    public void Dispose()
    {
        Send(Player, "OnDisable");
        Send(Player, "OnDestroy");
    }

    private BarlinePlayer Attach(BarlinePlayer player)
    {
        player.Components = [Source, player];
        update = Method<Action>(player, "Update");
        filter = Method<Action<float[], int>>(player, "OnAudioFilterRead");
        Send(player, "OnEnable");
        return player;
    }

    private static T Method<T>(object script, string name) where T : Delegate =>
        (T)script.GetType().GetMethod(name, Private)!.CreateDelegate(typeof(T), script);
}
