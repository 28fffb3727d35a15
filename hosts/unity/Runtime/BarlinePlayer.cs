#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using UnityEngine;
using UnityEngine.Events;

namespace Barline
{
    /// <summary>Plays a score through the AudioSource beside it. While it is disabled, the music holds.</summary>
    [AddComponentMenu("Audio/Barline Player")]
    [DefaultExecutionOrder(-1000)] // So that other scripts can use Music from their OnEnable.
    [DisallowMultipleComponent]
    [RequireComponent(typeof(AudioSource))]
    public class BarlinePlayer : MonoBehaviour
    {
        [Tooltip("The path of a score or a pack in StreamingAssets. It is read when the player is first enabled.")]
        public string scorePath = "Music/score.toml";

        [Tooltip("Raised when a beat is heard.")]
        public UnityEvent<MusicEvent> onBeat = new();

        [Tooltip("Raised when a bar is heard, before its first beat.")]
        public UnityEvent<MusicEvent> onBar = new();

        [Tooltip("Raised once for each request, when it has taken effect or never will.")]
        public UnityEvent<MusicEvent> onOutcome = new();

        [Tooltip("Raised for every event, those above too. Plans come at once, and the rest when they are heard.")]
        public UnityEvent<MusicEvent> onEvent = new();

        [NonSerialized] private volatile Conductor? conductor;
        [NonSerialized] private readonly Queue<MusicEvent> unheard = new(256);
        // The editor carries private fields over a domain reload, and saves them in no scene.
        private string stateOverReload = "";

        /// <summary>Takes requests, and says where the music is. The player polls it and disposes it.</summary>
        public Conductor Music => conductor
            ?? throw new InvalidOperationException($"{scorePath} is not playing. Enable its player, or see the log.");

        /// <summary>Asks for a segment. It returns nothing, so that the Inspector can connect it.</summary>
        public void Go(string target) => Music.Go(target);

        /// <summary>The same, for any request as a script writes it: "stinger hit", "set intensity 0.8".</summary>
        public void Ask(string line) => Music.Ask(line);

        /// <summary>The <c>AudioSettings.dspTime</c> of a frame. It is null until a block has been rendered.</summary>
        public double? DspTimeOf(long frame) => Music.Renderer.TimeOf(frame);

        /// <summary>The frame nearest to an <c>AudioSettings.dspTime</c>, or null in the same way.</summary>
        public long? FrameAt(double dspTime) => Music.Renderer.FrameAt(dspTime);

        /// <summary>Opens the score. Override it where StreamingAssets is not a folder, as on Android.</summary>
        protected virtual Score OpenScore() => Score.Open(Path.Combine(Application.streamingAssetsPath, scorePath));

        /// <summary>Starts the music at a rate. Override it to choose other settings.</summary>
        protected virtual MusicSettings Settings(int rate) => new() { Rate = rate };

        private void OnEnable()
        {
            if (conductor == null)
            {
                Open();
            }
            AudioSettings.OnAudioConfigurationChanged += Connect;
            Connect(false);
        }

        private void OnDisable()
        {
            AudioSettings.OnAudioConfigurationChanged -= Connect;
            GetComponent<AudioSource>().Stop();
        }

        private void OnDestroy() => Close();

        private void OnAudioFilterRead(float[] data, int channels) =>
            conductor?.Renderer.Render(data, channels, AudioSettings.dspTime);

        private void Update()
        {
            // A listener may destroy the player, so each turn looks at the field again.
            while (conductor is { } music)
            {
                if (unheard.Count > 0 && unheard.Peek().Frame <= music.Time.Smoothed)
                {
                    Raise(unheard.Dequeue());
                }
                else if (!music.TryPoll(out var next))
                {
                    return;
                }
                else if (IsSound(next.Kind))
                {
                    unheard.Enqueue(next);
                }
                else
                {
                    Raise(next);
                }
            }
        }

        // The other kinds make or withdraw a plan, or report a fault, and a game needs all the notice it can get.
        private static bool IsSound(EventKind kind) => kind
            is EventKind.Entered or EventKind.Applied or EventKind.Joined or EventKind.Left or EventKind.Finished
            or EventKind.Bar or EventKind.Beat or EventKind.Cue or EventKind.Loop or EventKind.Tick
            or EventKind.Reloaded or EventKind.Starved or EventKind.Rejoined or EventKind.Stolen;

        private void Raise(MusicEvent next)
        {
            if (next.Reason == Reason.LoadFailed)
            {
                Array.ForEach(Music.TakeLoadErrors(), error => Debug.LogError(error, this));
            }
            var own = next.Kind == EventKind.Beat ? onBeat : next.Kind == EventKind.Bar ? onBar : null;
            (next.IsOutcome && next.Ticket != default ? onOutcome : own)?.Invoke(next);
            onEvent.Invoke(next);
        }

        private void Open()
        {
            using var score = OpenScore();
            var music = Conductor.Start(score, Settings(AudioSettings.outputSampleRate));
            try
            {
                if (!string.IsNullOrEmpty(stateOverReload))
                {
                    music.Restore(stateOverReload);
                }
            }
            catch (BarlineException error)
            {
                Debug.LogWarning($"The score has changed, so its music starts again: {error.Message}", this);
            }
            (conductor, stateOverReload) = (music, "");
#if UNITY_EDITOR
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload += SaveAndClose;
#endif
        }

        // A change of configuration stops every source, and may bring another rate and latency.
        private void Connect(bool isNewDevice)
        {
            // The rate is 0 while Unity's audio is turned off.
            if (conductor is { } music && AudioSettings.outputSampleRate > 0)
            {
                AudioSettings.GetDSPBufferSize(out int frames, out int buffers);
                music.Renderer.SetOutputRate(AudioSettings.outputSampleRate);
                music.Renderer.Latency = frames * buffers;
                var source = GetComponent<AudioSource>();
                // Unity stops calling a source whose voice it takes away, and 0 is the last to be taken.
                source.priority = 0;
                source.Play();
            }
        }

#if UNITY_EDITOR
        // The loader's threads and the native memory would outlive the domain.
        private void SaveAndClose()
        {
            stateOverReload = Music.Save();
            Close();
        }
#endif

        private void Close()
        {
#if UNITY_EDITOR
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload -= SaveAndClose;
#endif
            conductor?.Dispose();
            conductor = null;
            unheard.Clear();
        }
    }
}
