//! What a number format says about the meaning of its cells.

#[derive(Default, PartialEq)]
pub struct Look {
    /// The currency or the unit that it shows beside the number.
    pub unit: Option<String>,
    /// For a code: its text, with a `None` in the place of each digit.
    template: Vec<Option<char>>,
    /// It shows a fixed number of decimal places.
    pub is_rounded: bool,
    /// It shows a time, and no day.
    pub is_time: bool,
}

impl Look {
    /// From a code such as `"£"#,##0.00` or `000-00-0000`. Only the part for positive numbers counts.
    pub fn of(code: &str) -> Self {
        let (mut shown, mut symbols, mut characters) = (Vec::new(), String::new(), code.chars());
        while let Some(character) = characters.next() {
            match character {
                ';' => break,
                '"' => shown.extend(characters.by_ref().take_while(|next| *next != '"').map(Some)),
                '\\' => shown.extend(characters.next().map(Some)),
                // Padding.
                '_' | '*' => drop(characters.next()),
                '[' => {
                    let inside = String::from_iter(characters.by_ref().take_while(|next| *next != ']'));
                    shown.extend(currency_of(inside.strip_prefix('$').unwrap_or_default()).chars().map(Some));
                }
                '0' => shown.push(None),
                _ if character.is_ascii_alphabetic() || "#?.,%/@".contains(character) => {
                    symbols.push(character.to_ascii_lowercase())
                }
                _ => shown.push(Some(character)),
            }
        }
        let is_general = symbols == "general";
        let is_of_time = !is_general && symbols.contains(['d', 'm', 'y', 'h', 's']);
        let is_time = is_of_time && symbols.contains(['h', 's']) && !symbols.contains(['d', 'y']);
        let text = String::from_iter(shown.iter().flatten());
        let unit = Some(text.trim_matches(|it: char| it.is_whitespace() || "()+-".contains(it)))
            .filter(|it| !it.is_empty() && !is_of_time);
        if symbols.is_empty() && shown.iter().filter(|it| it.is_none()).count() > 1 {
            return Self { template: shown, ..Self::default() };
        }
        let is_rounded = !is_general && shown.contains(&None) && !symbols.contains('e');
        Self { unit: unit.map(str::to_owned), is_rounded, is_time, ..Self::default() }
    }

    /// As the sheet shows a whole number in a format for codes. Spare digits go before the first.
    pub fn as_code(&self, number: f64) -> Option<String> {
        let places = self.template.iter().filter(|it| it.is_none()).count();
        if places == 0 || number < 0.0 || number.fract() != 0.0 {
            return None;
        }
        let digits = format!("{number:0>places$}");
        let (mut rest, mut take) = (digits.chars(), digits.len() + 1 - places);
        let mut text = String::new();
        for part in &self.template {
            match part {
                Some(character) => text.push(*character),
                None => text.extend(rest.by_ref().take(std::mem::replace(&mut take, 1))),
            }
        }
        Some(text)
    }

    /// The formats that a file need not spell out. Which currency some of them show depends on who opens it.
    pub fn built_in(number: u32) -> Self {
        Self::of(match number {
            1..=8 | 37..=44 => "#0.00",
            18..=21 | 45..=47 => "h:mm",
            _ => "General",
        })
    }
}

/// Of `€-407` or `$-en-CA`. Several currencies share a sign, and then the locale says which is meant.
fn currency_of(tag: &str) -> &str {
    let (sign, locale) = tag.split_once('-').unwrap_or((tag, ""));
    match (sign.trim_end_matches('.'), &*locale.trim_start_matches('0').to_lowercase()) {
        ("$", "1009" | "c0c" | "en-ca" | "fr-ca") => "CA$",
        ("$", "c09" | "en-au") => "AU$",
        ("$", "1409" | "en-nz") => "NZ$",
        ("$", "80a" | "es-mx") => "MXN",
        ("¥" | "￥", "804" | "zh-cn") => "CNY",
        ("kr", "41d" | "sv-se") => "SEK",
        ("kr", "414" | "814" | "nb-no" | "nn-no") => "NOK",
        ("kr", "406" | "da-dk") => "DKK",
        _ => sign,
    }
}
