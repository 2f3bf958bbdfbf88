use std::io::{Cursor, Write};

use super::*;

const EXPECTED: &[&str] = &["case", "score"];

fn table(bytes: impl Into<Vec<u8>>) -> Result<Table> {
    Table::from_bytes("t.csv", &bytes.into(), EXPECTED)
}

fn contents(table: &Table) -> Vec<(String, String, Option<f64>)> {
    let [case, note, score] = ["case", "my note", "score"].map(|n| table.require(n).unwrap());
    let read = |row: Row| {
        let note = row.value(note).as_str().unwrap().to_owned();
        (row.required(case).unwrap(), note, row.number(score).unwrap())
    };
    table.rows().map(read).collect()
}

fn workbook(sheets: &[&[&[&str]]]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, text: String| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    };
    let (mut names, mut links) = (String::new(), String::new());
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    for (n, rows) in sheets.iter().enumerate() {
        let cell = |text: &&str| match text.parse::<f64>() {
            Ok(number) => format!("<c><v>{number}</v></c>"),
            Err(_) => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
        };
        let row = |row: &&[&str]| format!("<row>{}</row>", row.iter().map(cell).join(""));
        let rows = rows.iter().map(row).join("");
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        add(&format!("xl/worksheets/{n}.xml"), sheet);
        names += &format!("<sheet name=\"S{n}\" r:id=\"r{n}\"/>");
        links += &format!(
            "<Relationship Id=\"r{n}\" Type=\"{kinds}/worksheet\" Target=\"worksheets/{n}.xml\"/>"
        );
    }
    let book = format!("<workbook xmlns:r=\"{kinds}\"><sheets>{names}</sheets></workbook>");
    add("xl/workbook.xml", book);
    let links = format!("<Relationships>{links}</Relationships>");
    add("xl/_rels/workbook.xml.rels", links);
    let root = format!("Id=\"r\" Type=\"{kinds}/officeDocument\" Target=\"xl/workbook.xml\"");
    let root = format!("<Relationships><Relationship {root}/></Relationships>");
    add("_rels/.rels", root);
    zip.finish().unwrap().into_inner()
}

const SHEET: &[&[&str]] =
    &[&["Results"], &[], &["Case", "My note", "Score"], &["1", "a,\nb", "0.5"], &["2", "c", "n/a"]];

#[test]
fn every_way_of_saving_a_table_reads_alike() {
    let clean =
        [("1".to_owned(), "a,\nb".to_owned(), Some(0.5)), ("2".to_owned(), "c".to_owned(), None)];
    for text in [
        "case,my_note,score\n1,\"a,\nb\",0.5\n2,c,\n",
        "\u{feff}Case ; MY NOTE ;Score\r\n1;\"a,\r\nb\";0,5\r\n;;\r\n 2 ;c;NaN\r\n",
        "sep=;\ncase;my_note;score\n1;\"a,\nb\";0,5\n2;c;-",
        "Results, May\n\nCase\tmy-note\tscore\n1\t\"a,\nb\"\t0,5\n\n2\tc\n",
        "Results,,\nBy,Ana,\ncase, my note, score\r1, \"a,\nb\", 0.5\r2, c, \r",
        r#"[{"case": 1.0, "my_note": "a,\nb", "score": 0.5}, {}, {"Case": 2, "my_note": "c"}]"#,
        "{\"case\":1,\"my note\":\"a,\\nb\",\"score\":\"0,5\"}\n{\"case\":2,\"my note\":\"c\",\"score\":NaN}",
    ] {
        assert_eq!(contents(&table(text).unwrap()), clean, "{text}");
    }
    let book = workbook(&[&[&["Read me"]], SHEET]);
    assert_eq!(contents(&table(book).unwrap()), clean);
}

#[test]
fn a_header_of_unknown_names_is_found_under_a_title() {
    let table = table("Labels\nana;ben;cy\n1,5;2,5;3\n1;2;3\n").unwrap();
    let names = table.columns().map(|(_, name)| name).collect_vec();
    assert_eq!(names, ["ana", "ben", "cy"]);
    assert_eq!(table.rows().map(Row::line).collect_vec(), [3, 4]);
}

#[test]
fn what_is_broken_or_ambiguous_is_named_with_file_line_and_cause() {
    let refusal = |bytes: &[u8]| {
        let scores = table(bytes).and_then(|table| {
            let score = table.require("score")?;
            table.rows().try_for_each(|row| row.number(score).map(drop))
        });
        format!("{:#}", scores.unwrap_err())
    };
    for (bytes, message) in [
        (&b"case,score\n1,0,5\n"[..], "t.csv: line 2 has 3 cells"),
        (b"case,score\n1,2\n2,\"3\n3,4\n", "t.csv: line 3: a quote"),
        (b"case,score\n1,2\n\xe9,3\n", "t.csv: line 3 has bytes"),
        (b"case,score,x\n1,2,3\n2,3", "t.csv: line 3 stops after 2"),
        (b"case,score\n1,\"1,234\"\n", "t.csv, line 2, score: \"1,234\" may"),
        (b"case,score,score\n1,2,3\n", "t.csv: two columns are named score"),
        (b"case,mark\n1,2\n", "t.csv has no column score; it has case and mark"),
        (b"\n", "t.csv: the file is empty"),
        (&workbook(&[SHEET, SHEET]), "t.csv: the sheets S0 and S1"),
    ] {
        assert!(refusal(bytes).starts_with(message), "{}", refusal(bytes));
    }
}
