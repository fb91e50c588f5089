SECTIONS {
.text.resident : { *(.text.unlikely.*) }
} INSERT BEFORE .text;
