// All of Unity's API that the package uses, and just enough behaviour for the tests to play Unity's part.

using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public class MonoBehaviour
    {
        public List<object> Components { get; set; }

        public T GetComponent<T>() => Components.OfType<T>().First();
    }

    public sealed class AudioSource
    {
        public int priority { get; set; } = 128;
        public bool isPlaying { get; private set; }

        public void Play() => isPlaying = true;
        public void Stop() => isPlaying = false;
    }

    public static class AudioSettings
    {
        public delegate void AudioConfigurationChangeHandler(bool deviceWasChanged);

        public static event AudioConfigurationChangeHandler OnAudioConfigurationChanged;

        public static double dspTime { get; set; }
        public static int outputSampleRate { get; set; }

        public static void GetDSPBufferSize(out int bufferLength, out int numBuffers) =>
            (bufferLength, numBuffers) = (800, 2);

        public static void RaiseChange() => OnAudioConfigurationChanged?.Invoke(true);
    }

    public static class Application
    {
        public static string streamingAssetsPath => "StreamingAssets";
    }

    public static class Debug
    {
        public static List<string> Lines { get; } = new();

        public static void Log(object message) => Lines.Add($"{message}");
        public static void LogWarning(object message, MonoBehaviour context) => Log(message);
        public static void LogError(object message, MonoBehaviour context) => Log(message);
    }

    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public sealed class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public sealed class DisallowMultipleComponent : Attribute { }
    public sealed class RequireComponent : Attribute { public RequireComponent(Type requiredComponent) { } }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction<T>(T argument);

    public class UnityEvent<T>
    {
        private UnityAction<T> listeners;

        public void AddListener(UnityAction<T> call) => listeners += call;
        public void Invoke(T argument) => listeners?.Invoke(argument);
    }
}

#if UNITY_EDITOR
namespace UnityEditor
{
    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();

        public static event AssemblyReloadCallback beforeAssemblyReload;

        public static void RaiseReload() => beforeAssemblyReload?.Invoke();
    }
}
#endif
