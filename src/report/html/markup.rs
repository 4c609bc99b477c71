//! HTML that is safe by construction. Tags are literals in the source, and all else can enter only as escaped text.

use crate::text::printable;

#[derive(Default)]
pub struct Markup(String);

impl Markup {
    /// Adds tags as they are.
    pub fn tags(&mut self, tags: &'static str) -> &mut Self {
        self.0 += tags;
        self
    }

    /// Adds text, which may also be the value of a quoted attribute.
    pub fn text(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.0 += &html_escape::encode_quoted_attribute(&printable(text.as_ref()));
        self
    }

    /// Adds an element that holds only text. `tag` is its name with any attributes, like `p class=faint`.
    pub fn element(&mut self, tag: &'static str, text: impl AsRef<str>) -> &mut Self {
        let name = tag.split(' ').next().unwrap_or(tag);
        self.tags("<")
            .tags(tag)
            .tags(">")
            .text(text)
            .tags("</")
            .tags(name)
            .tags(">")
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    pub fn finish(self) -> String {
        self.0
    }
}
