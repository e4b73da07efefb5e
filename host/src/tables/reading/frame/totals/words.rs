//! The words by which a row says that it sums up others.

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Word {
    /// `Highest` or `Count`, which only its place can confirm.
    Statistic,
    /// `Balance brought forward`.
    Carried,
    /// `All regions`, which only the figures can confirm.
    All,
    Average,
    /// Among other words, as in `North total` or `Total Gas Ltd`.
    WithTotal,
    Total,
}

const TOTALS: &str = "total totals subtotal subtotals sum summe zwischensumme gesamt gesamtsumme gesamtergebnis insgesamt \
    zusammen totaal subtotaal totale totali totaux totales totalt suma summa soma razem ogółem celkem spolu összesen \
    yhteensä toplam ukupno итого всего разом σύνολο jumlah المجموع";
/// These need no spaces around them.
const IDEOGRAPHIC_TOTALS: [&str; 10] = ["合计", "合計", "总计", "總計", "総計", "小计", "小計", "総数", "합계", "소계"];
const QUALIFIERS: [&str; 8] = ["grand", "sub", "sous", "général", "general", "geral", "overall", "in"];
const WHOLES: [&str; 9] = ["all", "overall", "alle", "tous", "ensemble", "todos", "world", "combined", "both"];
const AVERAGES: [&str; 8] = ["average", "avg", "mean", "median", "durchschnitt", "mittelwert", "moyenne", "promedio"];
const STATISTICS: &str = "count min minimum lowest max maximum highest range stdev";
const LONGEST_LABEL: usize = 80;

impl Word {
    pub fn is_total(self) -> bool {
        self >= Self::WithTotal
    }

    pub fn in_label(text: &str) -> Option<Self> {
        if !(3..=LONGEST_LABEL).contains(&text.len()) {
            return None;
        }
        let lower = text.to_lowercase();
        let words =
            Vec::from_iter(lower.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty()));
        let is_total = |word: &&str| TOTALS.split(' ').chain(IDEOGRAPHIC_TOTALS).any(|total| total == *word);
        Some(match words[..] {
            _ if words.iter().any(is_total) && words.iter().all(|word| is_total(word) || QUALIFIERS.contains(word)) => {
                Self::Total
            }
            _ if words.iter().any(is_total) || IDEOGRAPHIC_TOTALS.iter().any(|total| lower.contains(total)) => {
                Self::WithTotal
            }
            [only] | [_, only] if AVERAGES.contains(&only) => Self::Average,
            [only] if STATISTICS.split(' ').any(|word| word == only) => Self::Statistic,
            [.., "brought" | "carried", "forward"] | [.., "b" | "c", "f"] | ["opening" | "closing", "balance"] => {
                Self::Carried
            }
            [first, ..] if WHOLES.contains(&first) => Self::All,
            _ => return None,
        })
    }

    /// A quick test that nearly all other text fails, for tables of millions of rows.
    #[inline]
    pub fn may_be_in(text: &str) -> bool {
        let is_stem = |letters: &[u8]| {
            matches!(
                [letters[0] | 32, letters[1] | 32, letters[2] | 32],
                [b't', b'o', b't'] | [b's', b'u', b'm'] | [b's', b'a', b'm']
            )
        };
        text.len() <= LONGEST_LABEL && (text.as_bytes().windows(3).any(is_stem) || text.len() < 20 && !text.is_ascii())
    }
}

/// A line of a statement that is worked out from those above it.
pub fn names_a_result(text: &str) -> bool {
    let lower = text.get(..text.len().min(LONGEST_LABEL)).unwrap_or_default().to_lowercase();
    ["profit", "net income", "operating income", "gross margin", "surplus", "ebit", "gewinn"]
        .iter()
        .any(|it| lower.contains(it))
}
