//! Which rows are data: totals, headers of several rows, titles and notes, and the arguments that settle a doubt.

use serde_json::json;

use super::{arguments, facts, load_as_t, read_alone, settled};
use crate::support::{Project, assert_has};

const SUM: &str = "aggregate_all(sum(_N), t{n: _N}, X)";

#[test]
fn totals_that_say_so_are_left_out_wherever_they_stand() {
    let project = Project::new();
    let mut server = project.serve();
    for (content, sum, lines) in [
        (
            "id,who,n\nc1,ann,10\nc2,ann,20\n,ann Total,30\nc3,bob,5\n,bob Total,5\n,Grand Total,35\n",
            "35",
            "4, 6 and 7",
        ),
        ("who,n\nann,10\nann,21\nann total,31\nbob,5\nbob,6\nbob total,11\n", "42", "4 and 7"),
        ("item,n\nTOTAL,95\na,20\nb,40\nc,35\n", "95", "line 2"),
        ("item,n\nAll regions,95\na,20\nb,40\nc,35\n", "95", "line 2"),
        ("item,n\nTotal,106\nNorth total,60\na,20\nb,40\nSouth total,46\nc,35\nd,11\n", "106", "2, 3 and 6"),
        ("land;ort;n\n01;A;20,5\n02;B;40\n;Deutschland insgesamt;60,5\n;;\n1);Vorläufig.;\n", "60.5", "line 4"),
        ("город,n\nа,20\nб,41\nИТОГО:,61\n", "61", "line 4"),
        ("item,n\na,£1.10\nb,£2.25\nTotal,£3.35\nAverage,£1.68\n", "3.35", "4 and 5"),
        ("item,n\na,10\nb,24\nc,35\nTotal,69\nCount,3\nMax,35\n", "69", "5, 6 and 7"),
        ("item,n\na,71\nb,55\nc,90\nClass average,72\nHighest,90\n", "216", "5 and 6"),
        ("item,n\na,40.15\nb,55\nc,12.5\nJanuary total,107.65\nd,38\n", "145.65", "line 5"),
        ("item,n\na,334\nb,333\nc,334\nTotal,1000\n", "1001", "line 5"),
        ("id,item,n\n1,a,10\n2,b,20\nTotal,,25\n", "30", "line 4"),
        ("item,n\nFood,\na,10\nb,21\nSubtotal,31\nDrink,\nc,4\nd,3\nSubtotal,7\n", "38", "2 and 6 head sections"),
        ("item,n\na,10\nb,21\nitem,n\nc,4\n", "35", "line 4 repeats the header"),
    ] {
        let reply = load_as_t(&project, &mut server, "a.csv", content, json!({}));
        assert_eq!(server.values(SUM), [sum], "{content}");
        assert_has(&reply["warnings"], &[lines, "not loaded"]);
        server.call("forget", json!({"source": "a.csv"}));
    }
}

#[test]
fn rows_that_only_resemble_totals_are_data() {
    let project = Project::new();
    let mut server = project.serve();
    for (content, rows) in [
        ("item,n\nAcme,20\nBolt,40\nTotal Gas Ltd,35\n", 3),
        ("firm,n\nShell,380\nBP,240\nTotal,263\n", 3),
        ("item,n\na,10\nb,20\nc,30\nd,60\n", 4),
        ("item,n\na,1\nb,2\nc,3\nd,6\ne,12\n", 5),
        ("rating,n\nExcellent,12\nGood,8\nAverage,10\nPoor,3\n", 4),
        ("day,who,kind,n\n2025-01-02,a,x,20.5\n2025-01-03,Total Fitness,,45\n2025-01-04,b,x,12.1\n", 3),
        ("item,m,n\nTotal assets,500,610\nTotal debts,320,400\nStaff,45,51\nShops,7,9\n", 4),
        ("name,n\nAll Saints,12\nMax,7\nAverage Joe,9\n", 3),
        (
            "year,kind,n\n2001,Total,297\n2002,Annular,23\n2003,Total,117\n2005,Total,42\n2006,Total,247\n2007,Partial,8\n",
            6,
        ),
    ] {
        let (_, reply) = read_alone(&project, &mut server, "a.csv", content, json!({}));
        assert_eq!((&reply["added"], reply.get("warnings")), (&json!(rows), None), "{content}");
    }
}

#[test]
fn a_doubt_about_rows_is_refused_and_each_argument_that_it_offers_loads() {
    let project = Project::new();
    let mut server = project.serve();
    for (content, cause, counts) in [
        ("land,n\nDeutschland,95\na,20\nb,40\nc,35\n", "line 2 may be a total", &[3, 4][..]),
        ("land,n\na,121\nb,407\nNord,528\nc,35\nd,613\nSüd,648\n", "lines 4 and 7 may be totals", &[4, 6]),
        ("item,n\na,1.5\nb,2.5\nc,3.5\nTotal,7\n", "line 5 may be a total", &[3, 4]),
        ("item,n\na,70\nb,41\nTotal in,111\nc,20\nd,13\nTotal out,33\nProfit,78\n", "line 8 may be", &[4, 5]),
        ("item,n\nNorth,300\na,120\nb,180\nSouth,106\nc,75\nd,31\nGrand Total,406\n", "2 and 5 may be", &[4, 6]),
        (
            "item,m,n\na,1000,1200\nb,-400,-450\nGross,600,750\nc,-200,-220\nd,-50,-60\nNet,350,470\n",
            "4 and 7",
            &[4, 6],
        ),
        ("item,n\na,10\nb,24\nc,35\nTotal,69\nLast year,55\n", "line 6 comes after", &[3, 4]),
        ("day,text,n\n2025-01-02,a,120\n2025-01-03,b,35.5\n2025-01-04,Paid total due,155.5\n", "4 may be", &[2, 3]),
        (
            "day,text,out,in\n2025-01-02,a,20.50,\n2025-01-03,b,45.00,\n2025-01-04,c,,2000\n,Balance,65.50,2000\n",
            "line 5 may be",
            &[3, 4],
        ),
        ("in,m,,out,n\na,100,,c,30\nb,250,,d,45\nTotal,350,,e,17\n,,,Total,92\n", "side by side", &[4]),
        ("area,n\na,10\nb,24\nc,35\n\nLast updated,2025\n", "stands apart", &[3, 4]),
        ("item,n\na,1\nb,2\n\nwho,m\nc,3\n", "another table", &[2, 1, 4]),
        ("Title,CPI\nCDID,Series\nUnit,Index\nNotes,\n1989,5.2\n1990,7\n", "have words", &[2, 2, 2, 5]),
        ("a,b\nb,c\n", "header or a row", &[1, 2]),
        ("c1,ann\nc2,bob\n", "header or a row", &[1, 2]),
        (",10,20,30\nx,5,7,2\ny,1,9,4\n", "header or a row", &[2, 3]),
        ("name,n\nal,1\nbo,2\n\nMary Ann,\n", "stands apart", &[2, 3]),
        ("1,a;b\n2,c;d\n", "separator", &[2, 2]),
    ] {
        project.write("a.csv", content);
        let refusal = server.refused("load", arguments("a.csv", json!({}))).message;
        assert_has(&refusal, &[cause]);
        let mut count = |way| {
            let reply = server.raw("load", arguments("a.csv", way))["structuredContent"].clone();
            server.raw("forget", json!({"source": "a.csv"}));
            reply["added"].as_u64()
        };
        // The first way is the likeliest. A later one may lead to a further question.
        let found = Vec::from_iter(settled(&refusal).into_iter().map(&mut count));
        assert_eq!(found[0], Some(counts[0]), "{refusal}");
        assert!(
            found.iter().zip(counts).all(|(found, count)| found.is_none_or(|it| it == *count)),
            "{refusal}: {found:?}"
        );
        assert_eq!(found.len(), counts.len(), "{refusal}");
    }
}

#[test]
fn subtotals_of_any_groups_never_count_twice_and_plain_rows_are_seldom_doubted() {
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(23));
    let mut server = project.serve();
    let mut doubted = 0;
    for round in 0..60 {
        let (label, is_above) = (["", "Subtotal", "G total", "Summe G", "Gruppe"][round % 5], random.bool());
        let (mut content, mut sum) = ("item,n\n".to_owned(), 0);
        for group in 0..random.usize(2..6) {
            let amounts = Vec::from_iter((0..random.usize(2..7)).map(|_| random.u32(1..5000)));
            let total: u32 = amounts.iter().sum();
            let mut rows = Vec::from_iter(amounts.iter().map(|amount| format!("i{group},{amount}\n")));
            if !label.is_empty() {
                rows.insert(if is_above { 0 } else { rows.len() }, format!("{label},{total}\n"));
            }
            (content, sum) = (content + &rows.concat(), sum + total);
        }
        project.write("a.csv", &content);
        if server.raw("load", arguments("a.csv", json!({})))["isError"] == true {
            doubted += usize::from(label != "Gruppe");
            server.call("load", arguments("a.csv", json!({"totals": if label.is_empty() { "keep" } else { "skip" }})));
        }
        assert_eq!(server.values(SUM), [sum.to_string()], "{content}");
        server.call("forget", json!({"source": "a.csv"}));
    }
    assert_eq!(doubted, 0);
}

#[test]
fn totals_are_found_in_a_table_too_large_to_look_at_each_row() {
    let project = Project::new();
    let mut server = project.serve();
    let group = |name| {
        String::from_iter((0..100_000).map(|row| format!("{name}{row},3\n"))) + &format!("{name} total,300000\n")
    };
    load_as_t(&project, &mut server, "a.csv", format!("item,n\n{}{}", group("a"), group("b")), json!({}));
    assert_eq!(server.values(SUM), ["600000"]);
}

#[test]
fn a_header_of_two_rows_gives_joined_names_and_titles_give_none() {
    let project = Project::new();
    let mut server = project.serve();
    let data = "north,1,2,3,4\nsouth,5,6,7,9\n";
    for header in [
        "Region,Plan,,Actual,\n,2025,2026,2025,2026\n",
        ",Plan,,Actual,\nRegion,2025,2026,2025,2026\n",
        "Region,Plan,Plan,Actual,Actual\n,2025,2026,2025,2026\n",
        "Budget\nYear:,2026\nBy,Ann,of,finance,team\n\nRegion,Plan,,Actual,\n,2025,2026,2025,2026\n",
        "Year,2026\nOwner,Ann\nregion,plan 2025,plan 2026,actual 2025,actual 2026\n",
    ] {
        load_as_t(&project, &mut server, "a.csv", [header, data].concat(), json!({}));
        assert_eq!(server.values("t{region: _R, actual_2025: _N}, X = _R-_N"), ["north-3", "south-7"], "{header}");
        server.call("forget", json!({"source": "a.csv"}));
    }
    load_as_t(&project, &mut server, "a.csv", "country,2019,2020\nx,5,6\ny,7,8\n", json!({}));
    assert_eq!(server.values("t{2020: X}"), ["6", "8"]);
}

#[test]
fn the_separator_is_the_one_that_leaves_ordinary_cells() {
    let project = Project::new();
    let mut server = project.serve();
    for (content, more) in [
        ("Name;Weight (kg, net)\nbox;1,5\nbag;2,25\n", json!({})),
        ("Weights, 2026\nName;Weight (kg, net)\nbox;1,5\nbag;2,25\n", json!({})),
        ("box;1,5\nbag;2,25\n", json!({})),
        ("name^weight\nbox^1.5\nbag^2.25\n", json!({"separator": "^"})),
        ("name weight\nbox 1.5\nbag 2.25\n", json!({"separator": "space"})),
    ] {
        assert_eq!(read_alone(&project, &mut server, "a.csv", content, more).0, "t(box,1.5) t(bag,2.25)", "{content}");
    }
    assert_eq!(
        read_alone(&project, &mut server, "a.csv", "id,tags\n1,a;b;c\n2,d;e;f\n", json!({})).0,
        "t(1,'a;b;c') t(2,'d;e;f')"
    );
    assert_has(server.refused("load", arguments("a.csv", json!({"separator": "ab"}))).message, &["one ASCII sign"]);
}

#[test]
fn lines_hold_for_a_reload_until_they_would_cut_other_rows() {
    let project = Project::new();
    let mut server = project.serve();
    load_as_t(&project, &mut server, "a.csv", "item,n\na,1\nvoid,9\nb,2\nend,3\n", json!({"lines": "1-2,4"}));
    project.write("a.csv", "item,n\na,5\nvoid,8\nb,2\nend,7\n");
    server.call("load", json!({"path": "a.csv"}));
    assert_eq!(facts(&mut server), "t(a,5) t(b,2)");
    project.write("a.csv", "item,n\na,5\nvoid,8\nb,2\nc,4\nend,11\n");
    assert_has(server.refused("load", json!({"path": "a.csv"})).message, &["1-2,4", "have changed", "auto"]);
    server.call("load", json!({"path": "a.csv", "lines": "auto"}));
    assert_eq!(server.values(SUM), ["30"]);
}

#[test]
fn codes_under_years_are_names_and_a_multiple_of_a_currency_is_a_unit() {
    let project = Project::new();
    let mut server = project.serve();
    for (content, goal, expected) in [
        (",2024,,2025,\nRegion,H1,H2,H1,H2\nN,1,2,3,4\nS,5,9,7,8\n", "t{'2025_h1': X}", ["3", "7"]),
        ("Name,Sales,,Notes\n,Q1,Q2,\na,1,2,x\nb,4,7,y\n", "t{sales_q2: X}", ["2", "7"]),
        ("Item,Now,Before\n,£000,£000\nSales,100,90\nRent,45,41\n", "t{now: X}", ["100", "45"]),
        ("Item,Now\na,£12.00\nb, £ -  \n\nRate used:,1.17\n", "t{now: X}", ["12", "0"]),
    ] {
        load_as_t(&project, &mut server, "a.csv", content, json!({}));
        assert_eq!(server.values(goal), expected, "{content}");
        server.call("forget", json!({"source": "a.csv"}));
    }
}

#[test]
fn a_unit_in_the_header_keeps_other_units_out() {
    for (first, second) in [("id,n (£)\na,15\n", "id,n ($)\nb,7\n"), ("id,n\n,kg\na,15\n", "id,n\n,lb\nb,7\n")] {
        let project = Project::new();
        let mut server = project.serve();
        load_as_t(&project, &mut server, "a.csv", first, json!({}));
        project.write("b.csv", second);
        assert_has(server.refused("load", arguments("b.csv", json!({}))).message, &["is not in"]);
        assert_eq!(server.values(SUM), ["15"]);
    }
}

#[test]
fn times_of_day_sort_as_times_or_are_refused() {
    let project = Project::new();
    let mut server = project.serve();
    load_as_t(&project, &mut server, "a.csv", "id,start,slot\na,9:05,9:05\nb,10:30,10:30\nc,1:00 pm,8:00\n", json!({}));
    assert_eq!(server.values("t{start: X}, X @> '10:00'"), ["'10:30'", "'13:00'"]);
    assert_has(server.refused("query", json!({"goal": "t{slot: X}, X @< '10:00'"})).message, &["slot:text(time)"]);
    server.call("load", arguments("a.csv", json!({"columns": "slot:text(time)"})));
    assert_eq!(server.values("t{slot: X}, X @< '10:00'"), ["'09:05'", "'08:00'"]);
}

#[test]
fn skipping_totals_takes_all_of_them_and_no_other_row() {
    let project = Project::new();
    let mut server = project.serve();
    for (rows, kept) in [
        ("Sales,500 Cost,210 Gross_profit,290 Wages,120 Rent,60 Net_profit,110", "'Sales' 'Cost' 'Wages' 'Rent'"),
        ("East,4537 a,2011 b,2526 West,3104 c,3104 North,1958 d,1005 e,953 Grand_Total,9599", "a b c d e"),
        ("a,40 b,55 c,12.5 January_total,100 d,38 e,61 February_total,99", "a b c d e"),
        ("uk,67596281 gb,65685738 ew,60238038 e,57106398 w,3131640 s,5447700 n,1910543", "e w s n"),
        ("Balance_brought_forward,1200 a,-45.2 b,-60 Balance_carried_forward,1094.8 c,2100", "a b c"),
        ("a,1200 b,800 c,.. d,650 All_regions,3100", "a b c d"),
    ] {
        project.write("a.csv", format!("item,n\n{}\n", rows.replace(' ', "\n").replace('_', " ")));
        server.call("load", arguments("a.csv", json!({"totals": "skip"})));
        assert_eq!(server.values("t{item: X}").join(" "), kept);
        server.call("forget", json!({"source": "a.csv"}));
    }
    project.write("a.csv", "item,n\na,120431\nb,45877\nc,66102\nQ1,232410\nd,31554\n");
    assert_has(server.refused("load", arguments("a.csv", json!({"totals": "skip"}))).message, &["1-4,6-"]);
}

#[test]
fn the_rows_of_a_pivot_table_get_the_label_of_their_group() {
    let project = Project::new();
    let mut server = project.serve();
    let pivot = "area,item,n\neast,a,200\n,b,250\neast Total,,450\nwest,a,310\n,b,40\nwest Total,,350\nTotal,,800\n";
    load_as_t(&project, &mut server, "a.csv", pivot, json!({}));
    assert_eq!(server.values("t{area: X, item: b}"), ["east", "west"]);
}
