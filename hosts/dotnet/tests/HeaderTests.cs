using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using static Barline.Tests.Support;

namespace Barline.Tests;

/// <summary>The library keeps up with barline.h, a copy of which is beside the fixture.</summary>
internal static class HeaderTests
{
    private static MatchCollection InHeader(string pattern) =>
        Regex.Matches(Regex.Replace(File.ReadAllText("barline.h"), "//.*", ""), pattern);

    public static void EveryFunctionIsBoundWithItsParameters()
    {
        var declared = InHeader(@"(barline_\w+)\((?:void|(?:([^,)]+),?)+)\)")
            .Select(found => (found.Groups[1].Value, found.Groups[2].Captures.Count));
        var bound = typeof(Conductor).Assembly.GetType("Barline.Native")!
            .GetMethods(BindingFlags.Public | BindingFlags.Static)
            .Select(method => (method.Name, method.GetParameters().Length));
        Check(declared.Order().SequenceEqual(bound.Order()));
    }

    public static void EveryEnumHasTheValuesOfTheHeader()
    {
        Check(Matches<EventKind>("EVENT") && Matches<Subject>("SUBJECT"));
        Check(Matches<Reason>("REASON") && Matches<ErrorKind>("ERROR"));

        static bool Matches<T>(string prefix) where T : struct, Enum =>
            InHeader($@"BARLINE_{prefix}_(?!MAX_ENUM)(\w+ = -?\d+)")
                .Select(found => found.Groups[1].Value.Replace("_", "")).Order()
                .SequenceEqual(Enum.GetValues<T>()
                    .Select(value => $"{value:G} = {value:D}".ToUpperInvariant()).Order());
    }
}
