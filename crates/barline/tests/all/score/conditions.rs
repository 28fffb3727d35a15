//! The language of `when`.

use barline::Result;
use barline_core::model::score::Condition;

const PARAMETERS: &str = "parameters = { x = 0, boss = false, area = ['wood', 'cave', 'dark wood'] }";

fn condition(when: &str) -> Result<Condition> {
    let score = super::parse(&format!("{PARAMETERS}\n[[select]]\nplay = 'stop'\nwhen = \"{when}\""))?;
    Ok(score.model().selections[0].when.clone().unwrap())
}

/// Each spelling agrees with `truth` for every value of `x`, `boss` and `area`.
#[track_caller]
fn means(spellings: &[&str], truth: fn(f32, bool, u8) -> bool) {
    for when in spellings {
        let condition = condition(when).unwrap();
        for case in 0..54u8 {
            let (x, boss, area) = (f32::from(case / 6) / 4.0 - 1.0, case % 2 == 1, case / 2 % 3);
            let values = [x, boss.into(), area.into()].into_iter().collect();
            assert_eq!(condition.holds(&values, 0.0), truth(x, boss, area), "{when} at {x}, {boss}, {area}");
        }
    }
}

#[test]
fn numbers_compare_and_lie_in_ranges() {
    means(&["x >= 0.5", "x>=0,5", "0.5 <= x", "x ≥ .5", "not x < 0.5"], |x, _, _| x >= 0.5);
    means(&["x != -0.25", "x is not -0.25", "x < -0.25 or x > -0.25"], |x, _, _| x != -0.25);
    means(&["x in -0.5..0.25", "x IN -0.5 .. 0.25", "0.25 >= x >= -0.5"], |x, _, _| (-0.5..=0.25).contains(&x));
    means(&["0 <= x < 1"], |x, _, _| (0.0..1.0).contains(&x));
    means(&["x not in 0..1"], |x, _, _| !(0.0..=1.0).contains(&x));
}

#[test]
fn booleans_and_states_have_their_own_tests() {
    means(&["not boss", "!boss", "boss == FALSE", "boss = 0"], |_, boss, _| !boss);
    means(&["area in (wood,'dark wood')", "area != cave", "area not in (cave)"], |_, _, area| area != 1);
}

#[test]
fn not_binds_before_and_and_and_before_or() {
    means(&["boss or not x > 0 and area == cave"], |x, boss, area| boss || x <= 0.0 && area == 1);
    means(&["(boss OR NOT x>0) AND area is cave", "(boss||!(x>0))&&area=cave"], |x, boss, area| {
        (boss || x <= 0.0) && area == 1
    });
}

#[test]
fn a_condition_that_cannot_work_names_its_cause() {
    let (deep, negated, long) = ("(".repeat(10_000), "not ".repeat(10_000), "boss or ".repeat(257));
    for (when, cause) in [
        ("bos", "did you mean `boss`?"),
        ("area == cav", "did you mean `cave`?"),
        ("area > cave", "no order"),
        ("area", "`area == wood`"),
        ("x", "`x >= 0.5`"),
        ("x > high", "holds a number"),
        ("x > nan", "not a number"),
        ("x > 1,000", "ambiguous"),
        ("x in 1..0", "backwards"),
        ("0 < x > 1", "backwards"),
        ("(boss", "`)`"),
        ("boss boss", "`and` or `or`"),
        ("area == 'cave", "a value"),
        ("", "a parameter"),
        (&deep, "limit of 32"),
        (&negated, "limit of 32"),
        (&long, "limit of 256"),
    ] {
        let error = condition(when).unwrap_err();
        assert!(format!("{error:#}").contains(cause) && error.line() == Some(4), "{error}");
    }
}
