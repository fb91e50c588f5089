-- Whether the pause's protocol cannot carry edited input back.
ALTER TABLE pauses ADD COLUMN uneditable BOOLEAN DEFAULT 0;

-- The tool call that the pause asks leave for, if any.
ALTER TABLE pauses ADD COLUMN tool_call JSON_TEXT;

-- What the agent's last skipped line was meant to be.
ALTER TABLE agents ADD COLUMN last_skip_subject TEXT DEFAULT 'other';
