//! The calendar beside `jiff`, and `decide` on dates that are not known.

use fastrand::Rng;
use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde_json::json;

use crate::support::{Client, Project, assert_has};

/// Half of them are within three days of a month's end, and many in February.
fn some_date(random: &mut Rng) -> Date {
    let month = if random.u8(..4) == 0 { 2 } else { random.i8(1..=12) };
    let last = Date::new(random.i16(1890..2110), month, 1).unwrap().last_of_month();
    last - i64::from(random.i8(0..if random.clone().bool() { 3 } else { last.day() })).days()
}

fn after_working_days(mut day: Date, count: i64, holidays: &[Date]) -> Date {
    for _ in 0..count.abs() {
        day += count.signum().days();
        while matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday) || holidays.contains(&day) {
            day += count.signum().days();
        }
    }
    day
}

#[track_caller]
fn assert_all_hold(server: &mut Client, goals: &[String]) {
    let program = String::from_iter(goals.iter().map(|goal| format!("claim({goal}).\n")));
    assert_eq!(server.values_of(json!({"goal": "claim(X), \\+ X", "program": program})), [""; 0]);
}

#[test]
fn random_dates_agree_with_another_library() {
    let (mut random, mut goals) = (Rng::with_seed(27), Vec::new());
    for _ in 0..500 {
        let (day, other, count) = (some_date(&mut random), some_date(&mut random), random.i64(-50..50));
        let holidays = Vec::from_iter((0..4).map(|_| day + random.i64(-30..30).days()));
        let listed = Vec::from_iter(holidays.iter().map(|day| format!("'{day}'"))).join(", ");
        let worked = after_working_days(day, count, &holidays);
        let (first, last) = (day.min(other), day.max(other));
        let months = (0..).take_while(|months: &i64| first + months.months() <= last).last().unwrap();
        goals.extend([
            format!("date_plus('{day}', days({count}), '{}')", day + count.days()),
            format!("date_plus('{day}', weeks({count}), '{}')", day + count.weeks()),
            format!("date_plus('{day}', months({count}), '{}')", day + count.months()),
            format!("date_plus('{day}', years({count}), '{}')", day + count.years()),
            format!("date_plus('{day}', hours({count}), '{}')", day.at(0, 0, 0, 0) + count.hours()),
            format!("date_plus('{day}', working_days({count}, [{listed}]), '{worked}')"),
            format!("date_difference('{day}', '{worked}', working_days({count}, [{listed}]))"),
            format!("date_difference('{day}', '{other}', days({}))", (other - day).get_days()),
            format!("date_difference('{first}', '{last}', months({months}))"),
            format!("date_difference('{first}', '{last}', years({}))", months / 12),
            format!("weekday('{day}', {})", format!("{:?}", day.weekday()).to_lowercase()),
            format!("date_parts('{day}', {}, {}, {})", day.year(), day.month(), day.day()),
        ]);
        let moment = Timestamp::from_second(random.i64(0..4_000_000_000)).unwrap();
        let zone = ["Europe/London", "America/New_York", "Australia/Lord_Howe", "Asia/Kolkata"][random.usize(..4)];
        let local = jiff::tz::TimeZoneDatabase::bundled().get(zone).unwrap().to_datetime(moment);
        goals.push(format!("local_time('{}', '{zone}', '{local}')", TimeZone::UTC.to_datetime(moment)));
    }
    assert_all_hold(&mut Project::new().serve(), &goals);
}

#[test]
fn a_slip_is_an_error_and_not_false() {
    let mut server = Project::new().serve();
    for (goal, part) in [
        ("date_plus('2026-02-30', days(1), _)", "2026-02-30"),
        ("date_plus('2026-02-01', days(1), '02/02/2026')", "02/02/2026"),
        ("date_plus('2026-02-01', 3, _)", "months(N)"),
        ("date_plus('2026-02-01', months(1.5), _)", "whole number"),
        ("weekday('2026-02-01', 'Sunday')", "lower case"),
        ("local_time('2026-02-01', 'London', _)", "London"),
        ("local_time(_, 'Europe/London', '2026-03-29 01:30:00')", "skip"),
        ("local_time(_, 'Europe/London', '2026-10-25 01:30:00')", "twice"),
    ] {
        assert_has(server.refused("query", json!({"goal": goal})).message, &[part]);
    }
}

const AGES: &str = ":- askable((born(+, -), applied(+, -))). :- changeable(born/2).
    adult(P) :- born(P, B), today(T), date_difference(B, T, years(N)), N >= 18.
    was_adult(P) :- born(P, B), applied(P, T), date_difference(B, T, years(N)), N >= 18.
    born(bo, '2010-02-28').";

#[test]
fn a_decision_that_read_the_clock_says_so_and_can_be_asked_again() {
    let mut server = Project::new().serve();
    server.remember(AGES);
    assert!(server.call("decide", json!({"goal": "adult(bo)"}))["now"].is_string());
    assert!(server.call("decide", json!({"goal": "born(bo, _)"}))["now"].is_null());
    let mut on = |now: &str| server.call("decide", json!({"goal": "adult(bo)", "now": now}));
    assert_eq!(on("2028-02-28")["outcome"], "yes");
    assert_eq!(on("2028-02-27 23:59:59")["changes"][0]["program"], "born(bo, '2010-02-27').");
}

#[test]
fn decide_follows_an_age_where_either_date_is_unknown_or_both() {
    let mut server = Project::new().serve();
    server.remember(AGES);
    for goal in ["adult(al)", "was_adult(bo)", "was_adult(al)"] {
        let open = server.call("decide", json!({"goal": goal}));
        for outcome in ["yes", "no"] {
            let program = &open["scenarios"][outcome]["program"];
            assert_eq!(server.call("decide", json!({"goal": goal, "program": program}))["outcome"], outcome, "{open}");
        }
    }
    for (goal, outcome) in [
        ("was_adult(bo), applied(bo, D), D @< '2028-02-28'", "no"),
        ("was_adult(bo), applied(bo, D), D @=< '2028-02-28'", "open"),
        ("applied(bo, D), date_plus(D, working_days(1), E), weekday(E, sunday)", "no"),
    ] {
        assert_eq!(server.call("decide", json!({"goal": goal}))["outcome"], outcome, "{goal}");
    }
}
