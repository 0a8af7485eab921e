"""What tables mean: the glossary, the typed plan, the rules and the SQL compiler."""
