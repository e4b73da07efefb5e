//! A small XML file as a tree. Names are without their prefixes.

use quick_xml::escape::unescape;
use quick_xml::events::Event;

use crate::tables::reading::formats::line_breaks;

const DEEPEST: usize = 200;

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub line: u32,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    content: String,
}

impl Element {
    /// The error has its line.
    pub fn read(xml: &[u8]) -> Result<Self, (u32, String)> {
        let (mut reader, mut open) = (quick_xml::Reader::from_reader(xml), vec![Self::default()]);
        reader.config_mut().expand_empty_elements = true;
        let (mut line, mut counted) = (1, 0);
        loop {
            let position = reader.buffer_position() as usize;
            line += line_breaks(&xml[std::mem::replace(&mut counted, position)..position]);
            let (depth, wrong) = (open.len(), |problem: &dyn ToString| (line, problem.to_string()));
            let content = &mut open[depth - 1].content;
            match reader.read_event().map_err(|error| wrong(&error))? {
                Event::Start(_) if depth > DEEPEST => return Err(wrong(&"it is nested too deeply")),
                Event::Start(start) => {
                    let mut element = Self { name: start.local_name().as_ref().to_owned(), line, ..Self::default() };
                    for attribute in start.attributes().flatten().filter(|it| it.key.prefix().is_none()) {
                        let value = unescape(&attribute.value).map_err(|error| wrong(&error))?;
                        element.attributes.push((attribute.key.local_name().as_ref().to_owned(), value.into_owned()));
                    }
                    open.push(element);
                }
                Event::Text(text) => *content += &text.xml10_content(),
                Event::CData(text) => *content += &text.xml10_content(),
                Event::GeneralRef(name) => {
                    *content += &unescape(&format!("&{};", name.xml10_content())).map_err(|error| wrong(&error))?
                }
                Event::End(_) if depth > 1 => {
                    let element = open.remove(depth - 1);
                    open[depth - 2].children.push(element);
                }
                Event::Eof if depth == 1 => {
                    return open.remove(0).children.pop().ok_or_else(|| wrong(&"it has no element"));
                }
                Event::Eof => return Err(wrong(&"it ends inside an element")),
                _ => {}
            }
        }
    }

    /// `None` for an empty one too.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, value)| value.trim())
            .filter(|value| !value.is_empty())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn first(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn text_of(&self, name: &str) -> &str {
        self.first(name).map_or("", |child| child.content.trim())
    }
}
