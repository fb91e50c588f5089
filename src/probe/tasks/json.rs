//! Finds the lists of tasks in a JSON file, however they are wrapped, nested or keyed.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::entry::{SECTION_BYTES, TaskEntry};
use super::json_item::{JsonItem, NamingFields};
use super::json_name::{FieldRole, is_header, is_named_for_tasks, status_in_name};
use super::problem::TaskFileProblem;
use super::status::{TaskStatus, bare_word};
use crate::model::{Object, loose_json, words};

/// Taskmaster's default tag. Its ids are the ones that people use bare.
const DEFAULT_TAG: &str = "master";

/// Objects that stand side by side, in an array or under their ids.
struct ItemGroup<'a> {
    /// The bare name of the field that holds it.
    name: String,
    role: FieldRole,
    /// What it is in: a tag, a phase or a category.
    section: String,
    items: Vec<JsonItem<'a>>,
}

impl ItemGroup<'_> {
    fn has_statuses(&self) -> bool {
        let is_task = |item: &JsonItem| item.status().is_some() && item.title().is_some();

        self.items.iter().any(is_task)
    }

    fn has_flags(&self) -> bool {
        self.items.iter().any(JsonItem::has_done_flag)
    }

    /// Whether most of it has a status. A few among many are remarks.
    fn is_mostly_marked(&self) -> bool {
        let marked = self.items.iter().filter(|item| item.status().is_some());

        self.has_statuses() && marked.count() * 2 >= self.items.len()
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
        self.items.iter().filter_map(JsonItem::naming_fields)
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
    fn entries(&self) -> impl Iterator<Item = TaskEntry> {
        let listed_as = status_in_name(&self.name);

        self.items.iter().filter_map(move |item| {
            let mut entry = item.entry(&self.section)?;
            if let (None, Some(status)) = (item.status(), &listed_as) {
                entry.status = status.clone();
            }

            Some(entry)
        })
    }
}

pub fn entries(text: &str) -> Result<Vec<TaskEntry>, TaskFileProblem> {
    let text = loose_json::to_standard(text);
    let values = serde_json::Deserializer::from_str(&text).into_iter();
    let values: Result<Vec<Value>, _> = values.collect();
    let values = values.map_err(|error| TaskFileProblem::BrokenJson(error.to_string()))?;

    let mut entries = match values.as_slice() {
        [document] => in_document(document),
        _ => Vec::new(),
    };
    if entries.is_empty() {
        entries = in_lines(&values);
    }

    if !entries.is_empty() {
        Ok(entries)
    } else if values.iter().all(is_empty_list) {
        Err(TaskFileProblem::NoTasks)
    } else {
        Err(TaskFileProblem::NoDoneField)
    }
}

/// Returns the tasks of JSON Lines. A later line takes the place of an earlier one with its id.
fn in_lines(lines: &[Value]) -> Vec<TaskEntry> {
    let mut entries: Vec<TaskEntry> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();

    for object in lines.iter().filter_map(Value::as_object) {
        let item = JsonItem::new(None, object);

        // A whole document has a status and a name too, and lists its tasks within.
        let is_document = lines.len() == 1 && (item.key().is_none() || has_task_list(object));
        if item.status().is_none() || is_document {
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
            None => entries.push(entry),
        }
    }

    entries
}

fn in_document(document: &Value) -> Vec<TaskEntry> {
    let groups = task_groups(groups_in(document, "", FieldRole::Unknown, ""));
    if groups.is_empty() {
        return in_columns(document);
    }

    let mut entries = Vec::new();
    for group in &groups {
        let is_tag = document[&group.section]["tasks"].is_array() && group.section != DEFAULT_TAG;

        for mut entry in group.entries() {
            if is_tag {
                entry.key = entry.key.map(|key| format!("{}/{key}", group.section));
            }
            entries.push(entry);
        }
    }

    entries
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
    let keys: HashSet<String> = items.filter_map(JsonItem::key).collect();

    for group in done {
        group
            .items
            .retain(|item| item.key().is_none_or(|key| !keys.contains(&key)));
    }
}

/// Returns the groups in a value that is the field `name` of `section`.
///
/// The parser bounds how deep this goes.
fn groups_in<'a>(
    value: &'a Value,
    name: &str,
    role: FieldRole,
    section: &str,
) -> Vec<ItemGroup<'a>> {
    let own = ItemGroup {
        name: bare_word(name),
        role,
        section: words::clip(section, SECTION_BYTES),
        items: items_of(value, role),
    };

    let is_flagged_array = name.is_empty() && value.is_array() && own.has_flags();
    let holds_no_more = match role {
        FieldRole::Parts => return Vec::new(),
        FieldRole::Records => true,
        FieldRole::Tasks => own.has_statuses(),
        FieldRole::Category | FieldRole::Stages | FieldRole::Unknown => {
            own.has_statuses() && is_flagged_array
        }
    };
    if holds_no_more {
        return vec![own];
    }

    // Phases with statuses of their own give way to the tasks in them.
    let mut inner = groups_below(value, name, role);
    let holds_tasks = inner.iter().any(ItemGroup::is_plainly_tasks);

    if own.has_statuses() && !holds_tasks {
        return vec![own];
    }

    let may_be_tasks = |group: &ItemGroup| group.role != FieldRole::Records && group.has_statuses();
    if !own.has_statuses() && !inner.iter().any(may_be_tasks) {
        inner.push(own);
    }

    inner
}

fn groups_below<'a>(value: &'a Value, name: &str, role: FieldRole) -> Vec<ItemGroup<'a>> {
    let in_fields = |object: &'a Object, holder: FieldRole, section: &str| -> Vec<ItemGroup<'a>> {
        let lists = object.iter();
        let lists = lists.filter(|(_, value)| value.is_array() || value.is_object());

        lists
            .flat_map(|(name, value)| groups_in(value, name, holder.of_field(name, value), section))
            .collect()
    };

    match value {
        Value::Object(object) => in_fields(object, role, name),
        Value::Array(items) => {
            let objects = items.iter().filter_map(Value::as_object);

            objects
                .flat_map(|object| {
                    let title = JsonItem::new(None, object).title();
                    in_fields(object, FieldRole::Unknown, &title.unwrap_or_default())
                })
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Returns an array's objects, or an object's if it keeps tasks under their ids.
fn items_of(value: &Value, role: FieldRole) -> Vec<JsonItem<'_>> {
    if let Value::Array(items) = value {
        let objects = items.iter().filter_map(Value::as_object);

        return objects.map(|it| JsonItem::new(None, it)).collect();
    }

    let mut items = Vec::new();
    let mut others = 0;

    for (name, field) in value.as_object().into_iter().flatten() {
        if is_header(name) {
            continue;
        }

        match field.as_object().map(|it| JsonItem::new(Some(name), it)) {
            Some(item) if item.status().is_some() => items.push(item),
            Some(_) | None => others += 1,
        }
    }

    let is_list = items.len() > 1 || role == FieldRole::Tasks;
    if !is_list || others > items.len() {
        items.clear();
    }

    items
}

/// Returns the tasks of a board, whose lists are named for their status: `todo`, `doing`, `done`.
fn in_columns(document: &Value) -> Vec<TaskEntry> {
    let mut entries = Vec::new();
    let mut statuses = Vec::new();

    for (name, column) in document.as_object().into_iter().flatten() {
        let status = TaskStatus::of_known_word(name).or_else(|| status_in_name(name));
        let (Some(status), Some(cards)) = (status, column.as_array()) else {
            continue;
        };

        for card in cards {
            let titled = Object::from_iter([("title".to_owned(), card.clone())]);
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

    entries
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
