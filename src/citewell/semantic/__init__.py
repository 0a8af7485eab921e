"""The semantic layer: from a question about tables to SQL.

`questions.analyse` is the entry point. `catalog` describes the tables with their `glossary`, `parser` decodes the
question, `planning` and `binding` make a typed `plan` of it, `apply_rules` adds the documented rules, and `sql`
compiles it.
"""
