//! The calendar, dated values and decision tables.

mod calendar;
mod dated;
mod dmn;
mod sheets;
