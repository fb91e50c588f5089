//! Finds the lists of tasks in a JSON file, however they are wrapped, nested or keyed.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::entry::{SECTION_BYTES, TaskEntry};
use super::json_item::{JsonItem, NamingFields};
use super::json_name::{FieldRole, is_header, is_named_for_tasks, status_in_name};
use super::problem::TaskFileProblem;
use super::status::{TaskStatus, bare_word};
use crate::model::{Object, limits, loose_json, packed, words};

/// Taskmaster's default tag. Its ids are the ones that people use bare.
const DEFAULT_TAG: &str = "master";

/// What is kept of an object that has a title.
struct NamedItem {
    entry: TaskEntry,
    has_status: bool,
    naming_fields: Option<NamingFields>,
}

/// Objects that stand side by side, in an array or under their ids.
struct ItemGroup {
    /// The bare name of the field that holds it.
    name: String,
    role: FieldRole,
    /// What it is in: a tag, a phase or a category.
    section: String,
    /// Those that have a title. The others are only counted.
    items: Vec<NamedItem>,
    counts: ItemCounts,
}

#[derive(Default)]
struct ItemCounts {
    all: usize,
    with_status: usize,
    with_done_flag: usize,
}

impl ItemGroup {
    fn add(&mut self, item: &JsonItem, room: &mut EntriesLeft) -> Result<(), TaskFileProblem> {
        let has_status = item.status().is_some();

        self.counts.all += 1;
        self.counts.with_status += usize::from(has_status);
        self.counts.with_done_flag += usize::from(item.has_done_flag());

        if let Some(entry) = item.entry(&self.section) {
            room.take()?;
            self.items.push(NamedItem {
                entry,
                has_status,
                naming_fields: item.naming_fields(),
            });
        }

        Ok(())
    }

    /// Adds an array's objects, or an object's if it keeps tasks under their ids.
    fn add_items_of(
        &mut self,
        value: &Value,
        room: &mut EntriesLeft,
    ) -> Result<(), TaskFileProblem> {
        let Value::Object(fields) = value else {
            for item in packed::items(value) {
                if let Some(object) = item.as_object() {
                    self.add(&JsonItem::new(None, object), room)?;
                }
            }

            return Ok(());
        };

        let mut others = 0;

        for (name, field) in packed::fields(fields).filter(|(name, _)| !is_header(name)) {
            match field.as_object().map(|it| JsonItem::new(Some(&name), it)) {
                Some(item) if item.status().is_some() => self.add(&item, room)?,
                Some(_) | None => others += 1,
            }
        }

        let is_list = self.counts.all > 1 || self.role == FieldRole::Tasks;
        if !is_list || others > self.counts.all {
            self.items.clear();
            self.counts = ItemCounts::default();
        }

        Ok(())
    }

    fn has_statuses(&self) -> bool {
        self.items.iter().any(|item| item.has_status)
    }

    fn has_flags(&self) -> bool {
        self.counts.with_done_flag > 0
    }

    /// Whether most of it has a status. A few among many are remarks.
    fn is_mostly_marked(&self) -> bool {
        self.has_statuses() && self.counts.with_status * 2 >= self.counts.all
    }

    fn is_plainly_tasks(&self) -> bool {
        let is_tasks = match self.role {
            FieldRole::Tasks | FieldRole::Category => true,
            FieldRole::Stages | FieldRole::Unknown => self.has_flags(),
            FieldRole::Records | FieldRole::Parts => false,
        };

        is_tasks && self.has_statuses()
    }

    fn is_named_for_tasks(&self) -> bool {
        matches!(self.role, FieldRole::Tasks | FieldRole::Category)
    }

    fn naming_fields(&self) -> impl Iterator<Item = NamingFields> {
        self.items.iter().filter_map(|item| item.naming_fields)
    }

    /// Whether it is more work, beside tasks that have these fields.
    fn adds_tasks(&self, task_fields: &HashSet<NamingFields>) -> bool {
        let looks_alike = self.naming_fields().any(|it| task_fields.contains(&it));
        let is_named_for_status = status_in_name(&self.name).is_some();

        match self.role {
            FieldRole::Tasks => is_named_for_status,
            FieldRole::Category => looks_alike,
            FieldRole::Unknown => looks_alike && (is_named_for_status || self.is_mostly_marked()),
            FieldRole::Records => looks_alike && self.has_flags(),
            FieldRole::Stages | FieldRole::Parts => false,
        }
    }

    fn is_named_as_done(&self) -> bool {
        status_in_name(&self.name) == Some(TaskStatus::Done)
    }

    /// Returns its name without its number, so that `phase2` goes with `phase1`.
    fn series(&self) -> String {
        self.name.trim_end_matches(char::is_numeric).to_owned()
    }

    /// A task with no status of its own has that of its list: `completedTasks`.
    fn into_entries(self) -> impl Iterator<Item = TaskEntry> {
        let listed_as = status_in_name(&self.name);

        self.items.into_iter().map(move |mut item| {
            if let (false, Some(status)) = (item.has_status, &listed_as) {
                item.entry.status = status.clone();
            }

            item.entry
        })
    }
}

/// How many more named things and lists a file may have.
struct EntriesLeft(usize);

impl EntriesLeft {
    fn new() -> Self {
        Self(limits::TASK_FILE_ENTRIES)
    }

    fn take(&mut self) -> Result<(), TaskFileProblem> {
        self.0 = self.0.checked_sub(1).ok_or(TaskFileProblem::TooLong)?;

        Ok(())
    }
}

pub fn entries(text: &str) -> Result<Vec<TaskEntry>, TaskFileProblem> {
    let text = loose_json::to_standard(text);
    let values = || packed::parse_each(&text).map(|value| value.map_err(broken_json));

    let first_two: Vec<Value> = values().take(2).collect::<Result<_, _>>()?;
    let entries = match first_two.as_slice() {
        [document] => in_only_value(document)?,
        _ => in_lines(values())?,
    };

    if !entries.is_empty() {
        Ok(entries)
    } else if values().flatten().all(|value| is_empty_list(&value)) {
        Err(TaskFileProblem::NoTasks)
    } else {
        Err(TaskFileProblem::NoDoneField)
    }
}

fn broken_json(error: serde_json::Error) -> TaskFileProblem {
    TaskFileProblem::BrokenJson(error.to_string())
}

/// Returns the tasks of a file that is a document, or else has one line.
fn in_only_value(value: &Value) -> Result<Vec<TaskEntry>, TaskFileProblem> {
    let entries = in_document(value)?;

    // A whole document has a status and a name too, and lists its tasks within.
    let is_line = |object| JsonItem::new(None, object).key().is_some() && !has_task_list(object);
    if entries.is_empty() && value.as_object().is_some_and(is_line) {
        return in_lines([Ok(value.clone())]);
    }

    Ok(entries)
}

/// Returns the tasks of JSON Lines. A later line takes the place of an earlier one with its id.
fn in_lines(
    lines: impl IntoIterator<Item = Result<Value, TaskFileProblem>>,
) -> Result<Vec<TaskEntry>, TaskFileProblem> {
    let mut entries: Vec<TaskEntry> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    let mut room = EntriesLeft::new();

    for line in lines {
        let Value::Object(object) = line? else {
            continue;
        };

        let item = JsonItem::new(None, &object);
        if item.status().is_none() {
            continue;
        }
        let Some(mut entry) = item.entry("") else {
            continue;
        };

        let place = match &entry.key {
            Some(key) => *places.entry(key.clone()).or_insert(entries.len()),
            None => entries.len(),
        };

        match entries.get_mut(place) {
            Some(earlier) => {
                if entry.key.as_ref() == Some(&entry.title) {
                    entry.title = std::mem::take(&mut earlier.title);
                }
                *earlier = entry;
            }
            None => {
                room.take()?;
                entries.push(entry);
            }
        }
    }

    Ok(entries)
}

fn in_document(document: &Value) -> Result<Vec<TaskEntry>, TaskFileProblem> {
    let groups = groups_in(
        document,
        "",
        FieldRole::Unknown,
        "",
        &mut EntriesLeft::new(),
    )?;
    let groups = task_groups(groups);
    if groups.is_empty() {
        return in_columns(document);
    }

    let tags = tags_of(document);

    let mut entries = Vec::new();
    for group in groups {
        let tag = tags.get(&group.section);

        for mut entry in group.into_entries() {
            if let Some(tag) = tag {
                entry.key = entry.key.map(|key| format!("{tag}/{key}"));
            }
            entries.push(entry);
        }
    }

    Ok(entries)
}

/// Returns the tags whose tasks' ids begin with their names.
fn tags_of(document: &Value) -> HashSet<String> {
    let fields = document.as_object().into_iter().flat_map(packed::fields);

    fields
        .filter(|(name, field)| field["tasks"].is_array() && name != DEFAULT_TAG)
        .map(|(name, _)| name.into_owned())
        .collect()
}

/// Returns those of a document's groups that are its tasks.
fn task_groups(mut groups: Vec<ItemGroup>) -> Vec<ItemGroup> {
    // Where no list is named for tasks, `comments` with flags is one category among others.
    let has_categories = !groups.iter().any(ItemGroup::is_named_for_tasks)
        && groups.iter().any(ItemGroup::is_plainly_tasks);
    if !has_categories {
        groups.retain(|group| group.role != FieldRole::Records);
    }

    // Milestones have statuses too, and count only where nothing better does.
    let is_tasks = if groups.iter().any(ItemGroup::is_plainly_tasks) {
        ItemGroup::is_plainly_tasks
    } else {
        ItemGroup::is_mostly_marked
    };

    let chosen = || groups.iter().filter(|group| is_tasks(group));
    let fields: HashSet<NamingFields> = chosen().flat_map(ItemGroup::naming_fields).collect();

    // A phase that nobody has begun may have no statuses yet.
    let series: HashSet<String> = chosen().map(ItemGroup::series).collect();
    if series.is_empty() {
        return Vec::new();
    }

    groups.retain(|group| series.contains(&group.series()) || group.adds_tasks(&fields));
    drop_repeats(&mut groups);

    groups
}

/// Takes out of a list such as `completedTasks` the ids that another list has.
fn drop_repeats(groups: &mut [ItemGroup]) {
    let (done, others): (Vec<_>, Vec<_>) = groups.iter_mut().partition(|it| it.is_named_as_done());

    let items = others.iter().flat_map(|group| &group.items);
    let keys: HashSet<&String> = items.filter_map(|item| item.entry.key.as_ref()).collect();

    for group in done {
        group.items.retain(|item| {
            item.entry
                .key
                .as_ref()
                .is_none_or(|key| !keys.contains(key))
        });
    }
}

/// Returns the groups in a value that is the field `name` of `section`.
///
/// The parser bounds how deep this goes.
fn groups_in(
    value: &Value,
    name: &str,
    role: FieldRole,
    section: &str,
    room: &mut EntriesLeft,
) -> Result<Vec<ItemGroup>, TaskFileProblem> {
    if role == FieldRole::Parts {
        return Ok(Vec::new());
    }

    let mut own = ItemGroup {
        name: bare_word(name),
        role,
        section: words::clip(section, SECTION_BYTES),
        items: Vec::new(),
        counts: ItemCounts::default(),
    };
    own.add_items_of(value, room)?;

    let is_flagged_array = name.is_empty() && value.is_array() && own.has_flags();
    let holds_no_more = match role {
        FieldRole::Records | FieldRole::Parts => true,
        FieldRole::Tasks => own.has_statuses(),
        FieldRole::Category | FieldRole::Stages | FieldRole::Unknown => {
            own.has_statuses() && is_flagged_array
        }
    };
    if holds_no_more {
        return Ok(vec![own]);
    }

    // Phases with statuses of their own give way to the tasks in them.
    let mut inner = groups_below(value, name, role, room)?;
    let holds_tasks = inner.iter().any(ItemGroup::is_plainly_tasks);

    if own.has_statuses() && !holds_tasks {
        return Ok(vec![own]);
    }

    let may_be_tasks = |group: &ItemGroup| group.role != FieldRole::Records && group.has_statuses();
    if !own.has_statuses() && !inner.iter().any(may_be_tasks) {
        inner.push(own);
    }

    Ok(inner)
}

fn groups_below(
    value: &Value,
    name: &str,
    role: FieldRole,
    room: &mut EntriesLeft,
) -> Result<Vec<ItemGroup>, TaskFileProblem> {
    if let Value::Object(object) = value {
        return groups_in_fields(object, role, name, room);
    }

    let mut groups = Vec::new();

    for item in packed::items(value) {
        if let Some(object) = item.as_object() {
            let title = JsonItem::new(None, object).title().unwrap_or_default();

            groups.extend(groups_in_fields(object, FieldRole::Unknown, &title, room)?);
        }
    }

    Ok(groups)
}

fn groups_in_fields(
    object: &Object,
    holder: FieldRole,
    section: &str,
    room: &mut EntriesLeft,
) -> Result<Vec<ItemGroup>, TaskFileProblem> {
    let lists = packed::fields(object).filter(|(_, value)| value.is_array() || value.is_object());
    let mut groups = Vec::new();

    for (name, value) in lists {
        let role = holder.of_field(&name, &value);

        for group in groups_in(&value, &name, role, section, room)? {
            if !group.items.is_empty() {
                groups.push(group);
            } else if group.is_named_for_tasks() {
                room.take()?;
                groups.push(group);
            }
        }
    }

    Ok(groups)
}

/// Returns the tasks of a board, whose lists are named for their status: `todo`, `doing`, `done`.
fn in_columns(document: &Value) -> Result<Vec<TaskEntry>, TaskFileProblem> {
    let mut entries = Vec::new();
    let mut statuses = Vec::new();
    let mut room = EntriesLeft::new();

    for (name, column) in document.as_object().into_iter().flat_map(packed::fields) {
        let status = TaskStatus::of_known_word(&name).or_else(|| status_in_name(&name));
        let (Some(status), true) = (status, column.is_array()) else {
            continue;
        };

        for card in packed::items(&column) {
            room.take()?;

            let titled = Object::from_iter([("title".to_owned(), Value::clone(&card))]);
            let item = JsonItem::new(None, card.as_object().unwrap_or(&titled));

            entries.extend(item.entry("").map(|entry| TaskEntry {
                status: status.clone(),
                ..entry
            }));
        }
        statuses.push(status);
    }

    if !statuses.contains(&TaskStatus::Done) || !statuses.contains(&TaskStatus::Open) {
        entries.clear();
    }

    Ok(entries)
}

fn has_task_list(object: &Object) -> bool {
    let mut names = object.keys();

    names.any(|name| is_named_for_tasks(name))
}

/// Whether it is `[]`, or has a list of tasks with nothing in it.
fn is_empty_list(value: &Value) -> bool {
    let Value::Object(object) = value else {
        return value.as_array().is_some_and(Vec::is_empty);
    };

    object.iter().any(|(name, field)| {
        let may_be_tasks = field.is_object() || is_named_for_tasks(name);

        may_be_tasks && is_empty_list(field)
    })
}
