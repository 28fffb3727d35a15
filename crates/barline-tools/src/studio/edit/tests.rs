use serde_json::{Value, json};

fn edited(text: &str, path: Value, value: Value) -> String {
    let text = super::apply(text, &serde_json::from_value(json!({ "path": path, "value": value })).unwrap()).unwrap();
    assert!(super::as_json(&text).is_object(), "{text}");
    text
}

fn layer_gain() -> Value {
    json!(["segments", { "name": "a" }, "layers", { "name": "x" }, "gain"])
}

#[test]
fn a_value_changes_and_nothing_else_does() {
    let text = "# Top\n[[Transitions]]\n  AT   = 'bar' # why\nto = 'b'\n";
    assert_eq!(edited(text, json!(["transitions", 0, "at"]), json!("beat")), text.replace("'bar'", "\"beat\""));
}

#[test]
fn a_key_is_added_in_every_way_of_writing_a_table() {
    for (before, after) in [
        (
            "[segments.a.layers.x]\nfile = 'f' # c\n\n# d\n",
            "[segments.a.layers.x]\nfile = 'f' # c\ngain = \"off\"\n\n# d\n",
        ),
        ("[segments.a]\nlayers.x = { file = 'f' }", "[segments.a]\nlayers.x = { file = 'f', gain = \"off\" }"),
        ("[segments.a]\nlayers.x = 'f' # c", "[segments.a]\nlayers.x = { file = 'f', gain = \"off\" } # c"),
        ("[segments.a]\nlayers.x = ['f']", "[segments.a]\nlayers.x = { files = ['f'], gain = \"off\" }"),
        ("segments.a = { layers.x.file = 'f' }", "segments.a = { layers.x.file = 'f', layers.x.gain = \"off\" }"),
        (
            "[segments.a]\nlayers.x.file = 'f'\nbars = 1\nlayers.y = 'g'",
            "[segments.a]\nlayers.x.file = 'f'\nbars = 1\nlayers.y = 'g'\nlayers.x.gain = \"off\"",
        ),
    ] {
        assert_eq!(edited(before, layer_gain(), json!("off")), after);
    }
    assert_eq!(edited("[segments.a]\n", json!(["gain"]), json!("off")), "gain = \"off\"\n[segments.a]\n");
    assert_eq!(
        edited("[buses.a] # c\n", json!(["buses", { "name": "a" }, "gain"]), json!("off")),
        "[buses.a] # c\ngain = \"off\"\n"
    );
}

#[test]
fn names_stay_text_and_keep_their_case() {
    let path = |name| json!(["segments", { "name": "a" }, "cues", { "name": name }]);
    let text = edited("[segments.a]\ncues.lift = '2:1'\n", path("Lift"), json!("3:1"));
    let text = edited(&text, path("x\" = 1\n[y"), json!("\"\n"));
    let cues = json!({ "lift": "2:1", "Lift": "3:1", "x\" = 1\n[y": "\"\n" });
    assert_eq!(super::as_json(&text), json!({ "segments": { "a": { "cues": cues } } }));
}

#[test]
fn a_removed_key_leaves_its_comments() {
    let head = "[segments.a.layers]\n";
    for (before, after) in [
        ("# c\nx.gain = 'off'\nx.file = 'f'\n", "# c\nx.file = 'f'\n"),
        ("x.gain = 'off'  # c\nx.file = 'f'\n", "# c\nx.file = 'f'\n"),
        ("x = { file = 'f', gain = 'off' } # c", "x = { file = 'f' } # c"),
        ("x = { gain = 'off', file = 'f' }", "x = { file = 'f' }"),
        ("x = {\n file = 'f', # c\n gain = 'off', # d\n}", "x = {\n file = 'f', # c\n # d\n}"),
        ("x = 'f'", "x = 'f'"),
    ] {
        assert_eq!(edited(&format!("{head}{before}"), layer_gain(), Value::Null), format!("{head}{after}"));
    }
}

#[test]
fn a_rule_is_added_after_the_last() {
    let add = |text, index| edited(text, json!(["transitions", index]), json!({ "to": "b" }));
    assert_eq!(add("tempo = 1\n", 0), "tempo = 1\n\n[[transitions]]\nto = \"b\"\n");
    assert_eq!(add("transitions = [{}]", 1), "transitions = [{}, { to = \"b\" }]");
    let text = "[[transitions]]\nat = 'end' # c\n\n# d\n[segments.a]\n";
    assert_eq!(add(text, 1), text.replace("# c\n", "# c\n\n[[transitions]]\nto = \"b\"\n"));
}

#[test]
fn a_rule_is_removed_from_either_kind_of_list() {
    let removed = |text, place| edited(text, json!(["transitions", place]), Value::Null);
    let tables = "# a\n[[transitions]]\nto = 'a'\n# b\n[[transitions]]\nto = 'b'";
    assert_eq!(removed(tables, 0), "# a\n# b\n[[transitions]]\nto = 'b'");
    assert_eq!(removed(tables, 1), "# a\n[[transitions]]\nto = 'a'\n# b\n");
    assert_eq!(removed("transitions = [{ to = 'a' },{ to = 'b' }]", 0), "transitions = [{ to = 'b' }]");
    assert_eq!(removed("transitions = [{ to = 'a' },{ to = 'b' }]", 1), "transitions = [{ to = 'a' },]");
}
