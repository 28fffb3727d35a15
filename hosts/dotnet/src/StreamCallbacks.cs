using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Barline;

/// <summary>Serves BarlineFileCallbacks from streams. No exception may cross into C, so each is a failure.</summary>
internal sealed class StreamCallbacks(Func<string, Stream?> open, Func<string, long>? revision)
{
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate IntPtr OpenCallback(IntPtr user, IntPtr path, out long length);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate long ReadCallback(IntPtr user, IntPtr file, long offset, IntPtr bytes, nint count);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void CloseCallback(IntPtr user, IntPtr file);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate long RevisionCallback(IntPtr user, IntPtr path);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void ReleaseCallback(IntPtr user);

    // A function pointer lasts only as long as its delegate.
    private static readonly OpenCallback OnOpen = Open;
    private static readonly ReadCallback OnRead = Read;
    private static readonly CloseCallback OnClose = Close;
    private static readonly RevisionCallback OnRevision = Revision;
    private static readonly ReleaseCallback OnRelease = Release;

    private readonly Func<string, Stream?> openStream = open;
    private readonly Func<string, long>? revisionOf = revision;

    [StructLayout(LayoutKind.Sequential)]
    public struct Table
    {
        public IntPtr User, Open, Read, Close, Revision, Release;
    }

    public static Table For(Func<string, Stream?> open, Func<string, long>? revision) => new()
    {
        User = Keep(new StreamCallbacks(open, revision)),
        Open = Marshal.GetFunctionPointerForDelegate(OnOpen),
        Read = Marshal.GetFunctionPointerForDelegate(OnRead),
        Close = Marshal.GetFunctionPointerForDelegate(OnClose),
        Revision = Marshal.GetFunctionPointerForDelegate(OnRevision),
        Release = Marshal.GetFunctionPointerForDelegate(OnRelease),
    };

    private static IntPtr Keep(object kept) => GCHandle.ToIntPtr(GCHandle.Alloc(kept));

    private static T Kept<T>(IntPtr handle) => (T)GCHandle.FromIntPtr(handle).Target!;

    [MonoPInvokeCallback(typeof(OpenCallback))]
    private static IntPtr Open(IntPtr user, IntPtr path, out long length)
    {
        Stream? stream = null;
        try
        {
            stream = Kept<StreamCallbacks>(user).openStream(Interop.Read(path));
            length = stream?.Length ?? 0;
            return stream == null ? IntPtr.Zero : Keep(stream);
        }
        catch (Exception)
        {
            Discard(stream);
            length = 0;
            return IntPtr.Zero;
        }
    }

    [MonoPInvokeCallback(typeof(ReadCallback))]
    private static unsafe long Read(IntPtr user, IntPtr file, long offset, IntPtr bytes, nint count)
    {
        try
        {
            var stream = Kept<Stream>(file);
            stream.Position = offset;
            // The loader lends room for `count` bytes until this returns.
            return stream.Read(new Span<byte>((void*)bytes, (int)Math.Min((long)count, int.MaxValue)));
        }
        catch (Exception)
        {
            return -1;
        }
    }

    [MonoPInvokeCallback(typeof(CloseCallback))]
    private static void Close(IntPtr user, IntPtr file)
    {
        Discard(Kept<Stream>(file));
        GCHandle.FromIntPtr(file).Free();
    }

    [MonoPInvokeCallback(typeof(RevisionCallback))]
    private static long Revision(IntPtr user, IntPtr path)
    {
        try
        {
            return Kept<StreamCallbacks>(user).revisionOf?.Invoke(Interop.Read(path)) ?? 0;
        }
        catch (Exception)
        {
            return 0;
        }
    }

    [MonoPInvokeCallback(typeof(ReleaseCallback))]
    private static void Release(IntPtr user) => GCHandle.FromIntPtr(user).Free();

    private static void Discard(Stream? stream)
    {
        try
        {
            stream?.Dispose();
        }
        catch (Exception)
        {
            // It was only read, so nothing is lost.
        }
    }
}

/// <summary>Unity's ahead-of-time compiler lets C call only methods with an attribute of this name.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class MonoPInvokeCallbackAttribute(Type type) : Attribute
{
    public Type Type { get; } = type;
}
