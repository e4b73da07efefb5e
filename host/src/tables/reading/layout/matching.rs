//! A file's columns find their places among those that its predicate has already. Only their names can say which is which.

use super::{Argument, Earlier, Standing};
use crate::model::{Column, Error, Result};
use crate::tables::reading::job::Job;
use crate::tables::reading::survey::Survey;

pub struct Matching<'a> {
    pub survey: &'a Survey,
    pub earlier: &'a [Earlier],
    /// `columns` has named them all.
    pub is_renamed: bool,
}

/// For each column of a model, the index of the argument that it is.
type Places = Vec<Option<usize>>;

impl Matching<'_> {
    pub fn apply(&self, job: &mut Job, arguments: Vec<Argument>) -> Result<Vec<Argument>> {
        let mut models = Vec::from_iter(self.earlier);
        models.sort_by_key(|model| (model.standing, std::cmp::Reverse(model.columns.len())));
        let Some(first) = models.first() else { return Ok(arguments) };
        let stays = first.standing < Standing::Own;
        // A file that is loaded again as it was needs no other file's leave.
        let counts = |model: &&&Earlier| {
            !stays
                || model.standing < Standing::Own
                || model.standing == Standing::Own && first.standing != Standing::New
        };
        let is_same = |model: &&&Earlier| {
            let places = self.places(&arguments, model);
            model.columns.len() == arguments.len() && places.iter().all(Option::is_some)
        };
        let peers =
            models.iter().filter(|model| first.standing != Standing::New || model.columns.len() == first.columns.len());
        let model = peers.filter(counts).find(is_same).unwrap_or(first);
        let mut places = self.places(&arguments, model);
        let mut extra = Vec::from_iter((0..arguments.len()).filter(|index| !places.contains(&Some(*index))));
        let lacking = Vec::from_iter((0..places.len()).filter(|place| places[*place].is_none()));
        let is_alone = !stays && models.len() == 1;
        let listed =
            |columns: &mut dyn Iterator<Item = &Column>| Vec::from_iter(columns.map(|it| &*it.name)).join(", ");
        let (own, theirs) = (listed(&mut arguments.iter().map(|it| &it.column)), listed(&mut model.columns.iter()));
        let whose = if model.standing == Standing::Own {
            "its earlier version had".to_owned()
        } else {
            format!("{} has", model.label)
        };
        let difference = format!("its columns are ({own:.400}), but {whose} ({theirs:.400})");

        let mut columns = model.columns.clone();
        match (lacking.len(), extra.len()) {
            (0, 0) => {}
            (_, 0) if !is_alone || self.survey.grid.is_sparse => {
                let empty = listed(&mut lacking.iter().map(|place| &model.columns[*place]));
                if !self.survey.grid.is_sparse {
                    job.note(format!(
                        "it lacks {empty:.400}, which {}, so its rows have missing values there.",
                        whose.replace("had", "has")
                    ));
                }
            }
            (0, _)
                if model.standing == Standing::New
                    && models.iter().all(|it| !matches!(it.standing, Standing::Declared | Standing::Stored)) =>
            {
                job.note(format!(
                    "{difference}. The rows of the earlier files have missing values in the further columns."
                ));
            }
            _ if stays => return Err(refusal(job, &difference, &arguments, &places, model)),
            (gone, new) if gone == new && (gone == 1 || self.is_renamed) => {
                if !self.is_renamed {
                    job.note(format!("{difference}. The column with the new name takes the place of the old one."));
                }
                for (place, index) in lacking.into_iter().zip(extra.drain(..)) {
                    (places[place], columns[place]) = (Some(index), arguments[index].column.clone());
                }
            }
            (gone, new) if gone == new => return Err(refusal(job, &difference, &arguments, &places, model)),
            _ => {
                job.note(format!(
                    "{difference}. So its facts have another number of arguments, and a goal or a fact that is written by position for one does not fit the other."
                ));
                return Ok(arguments.into_iter().map(|argument| self.with_type(argument, None, &models)).collect());
            }
        }
        let placed = places.into_iter().zip(&columns).map(|(index, column)| match index {
            Some(index) => self.with_type(arguments[index].clone(), Some(column), &models),
            None => Argument::absent(column.clone()),
        });
        Ok(placed
            .chain(extra.into_iter().map(|index| self.with_type(arguments[index].clone(), None, &models)))
            .collect())
    }

    /// By their names, or by the headings that those replaced. A file that has neither can only go by position.
    fn places(&self, arguments: &[Argument], model: &Earlier) -> Places {
        if !self.survey.has_headings && !self.is_renamed {
            return (0..model.columns.len())
                .map(|place| (arguments.len() == model.columns.len()).then_some(place))
                .collect();
        }
        let by = |key: fn(&Column) -> &String| -> Places {
            model.columns.iter().map(|column| arguments.iter().position(|it| key(&it.column) == key(column))).collect()
        };
        let (named, headed) = (by(|column| &column.name), by(|column| &column.heading));
        if !self.is_renamed && headed.iter().flatten().count() > named.iter().flatten().count() {
            headed
        } else {
            named
        }
    }

    /// A stated type comes before a guessed one, and the file's own before another's.
    fn with_type(&self, argument: Argument, model: Option<&Column>, models: &[&Earlier]) -> Argument {
        let name = &model.unwrap_or(&argument.column).name;
        let all = models.iter().flat_map(|earlier| earlier.columns.iter().map(|column| (earlier.standing, column)));
        let rank = |(standing, it): &(Standing, &Column)| {
            (!it.is_stated, it.kind.is_none(), !matches!(standing, Standing::Declared | Standing::Own))
        };
        let Some((_, best)) = all.filter(|(_, column)| column.name == *name).min_by_key(rank) else { return argument };
        let spelling = best.spelling.or(model.filter(|model| model.kind == best.kind).and_then(|model| model.spelling));
        let heading = if self.survey.has_headings { &argument.column.heading } else { &best.heading }.clone();
        Argument { column: Column { heading, spelling, ..best.clone() }, ..argument }
    }
}

fn refusal(job: &Job, difference: &str, arguments: &[Argument], places: &Places, model: &Earlier) -> Error {
    let own = arguments.iter().enumerate().filter(|(_, argument)| !argument.is_file);
    let mut vacant =
        model.columns.iter().zip(places).filter(|(_, index)| index.is_none()).map(|(column, _)| &*column.name);
    let renamed = own.map(
        |(index, argument)| if places.contains(&Some(index)) { Some(&*argument.column.name) } else { vacant.next() },
    );
    let renamed: Option<Vec<_>> = renamed.collect();
    let advice = match renamed {
        Some(names) => format!(
            "Say which is which with `columns`, in this file's order. If the other names stand for those in turn, pass `columns` as \"{}\".",
            names.join(", ")
        ),
        None if model.standing == Standing::Declared => "Declare all its columns.".to_owned(),
        None => "To add columns, load all the predicate's files together, as a folder or a glob.".to_owned(),
    };
    let other =
        if model.standing < Standing::Own { "give it another `predicate`" } else { "forget it as a source first" };
    Error::invalid(format!(
        "{}: {difference}. {advice} If it is another kind of table, {other}. Nothing was changed.",
        job.label
    ))
}
