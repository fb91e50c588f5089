def IN(values): . as $value | any(values; . == $value);
def IN(source; values): any(source | IN(values); .);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);
def leaf_paths: paths(scalars);
def toarray: if isarray then . else [.] end;

def from_entries:
  reduce .[] as $entry ({};
    .[$entry | .key // .Key // .k // .name // .Name | tostring] =
      ($entry | if has("value") then .value else .Value // .v end));

def _join($separator): join($separator);
def join($separator): map(if . == null then "" end) | _join($separator);

def ltrimstr($start): if isstring and startswith($start) then .[$start | length:] end;
def rtrimstr($suffix): if isstring and endswith($suffix) then .[:length - ($suffix | length)] end;
def trimstr($ends): ltrimstr($ends) | rtrimstr($ends);

def @csv: map(if isstring then "\"\(gsub("\""; "\"\""))\"" end) | join(",");
def @tsv:
  map(if isstring then gsub("\\\\"; "\\\\") | gsub("\t"; "\\t") | gsub("\r"; "\\r") | gsub("\n"; "\\n") end)
  | join("\t");
