namespace Barline;

/// <summary>Names a request. It gets exactly one outcome among the events. The default is no ticket.</summary>
public readonly record struct Ticket
{
    internal Ticket(ulong number) => Number = number;

    /// <summary>Its number, which is never 0.</summary>
    public ulong Number { get; }

    /// <summary>The number, as <see cref="Conductor.Ask(string)"/> takes it: <c>$"withdraw {ticket}"</c>.</summary>
    public override string ToString() => Number.ToString(System.Globalization.CultureInfo.InvariantCulture);
}
