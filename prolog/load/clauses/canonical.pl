/** <module> The form in which remembered clauses are stored

It needs no operators and no flags, and is one line. Two clauses are the same when their canonical
texts are, so a change to this form is a change of the store's format.
*/

:- module(hornbox_canonical,
          [ canonical_text/2,           % +Term, -Text
            with_plain_flags/1,         % :Goal
            canonical_term/2,           % +Text, -Term
            read_canonical/3,           % +Stream, -Term, -Spelling
            stored_term/3,              % +Module, +Clause, -Term
            written_clause/3,           % +Module, +Clause, -Term
            rule_key/2,                 % +Term, -Key
            fingerprint/2,              % +Term, -Number
            readable_text/3             % +Module, +Term, -Text
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(readutil), [read_line_to_codes/2]).
:- use_module(clauses, [clause_module/4]).
:- use_module('../../base/messages', [name_variables/3, without_overrides/2]).
:- use_module('../../base/notation').
:- use_module('../../memory/origins', [clause_origin/2]).
:- use_module('../../analyse/rows', [as_written/2]).
:- use_module(source_text, [source_clause/5]).
:- use_module('../../memory/tables/own_clauses', [own_rule/3]).

:- meta_predicate
    with_plain_flags(0).

%!  canonical_text(+Term, -Text:string) is det.
canonical_text(Term, Text) :-
    Writing = format(string(Text), "~k", [Term]),
    with_plain_flags(( keeps_its_floats(Term) -> in_notation(plain, Writing) ; Writing )).

%!  with_plain_flags(:Goal) is semidet.
%   `~k` follows the flags of module user, which a loaded file may have changed.
with_plain_flags(Goal) :-
    findall(Flag-Now-Plain, ( plain_flag(Flag, Plain), current_prolog_flag(user:Flag, Now), Now \== Plain ), Changed),
    setup_call_cleanup(forall(member(Flag-_-Plain, Changed), set_prolog_flag(user:Flag, Plain)),
                       as_stored(Goal),
                       forall(member(Flag-Now-_, Changed), set_prolog_flag(user:Flag, Now))).

:- dynamic plain_flag/2.
:- forall(( member(Flag, [character_escapes, character_escapes_unicode, rational_syntax, var_prefix, float_format,
                          back_quotes, write_attributes]),
            current_prolog_flag(user:Flag, Value)
          ),
          assertz(plain_flag(Flag, Value))).

%!  canonical_term(+Text, -Term) is det.
canonical_term(Text, Term) :-
    without_overrides(Text, Readable),
    as_stored(term_string(Read, Readable, [module(hornbox_canonical)])),
    (   needs_plain_reading(Read)
    ->  in_notation(plain, term_string(Plain, Readable, [module(hornbox_canonical)])),
        with_kept_floats(Read, Plain, Term)
    ;   Term = Read
    ).

%!  read_canonical(+Stream, -Term, -Spelling) is det.
%   Stream has one term on each line. Spelling is its text where that has an odd literal, and otherwise `usual`.
read_canonical(Stream, Term, Spelling) :-
    byte_count(Stream, Start),
    (   read_usual_stored(Stream, hornbox_canonical, Read)
    ->  Term-Spelling = Read-usual
    ;   seek(Stream, Start, bof, _),
        ignore(( peek_char(Stream, '\n'), get_char(Stream, _) )),
        % read_string/5 would stop at a NUL too.
        read_line_to_codes(Stream, Codes),
        string_codes(Line, Codes),
        canonical_term(Line, Term),
        (   string_concat(":-(again(", Rest, Line)
        ->  string_concat(Spelling, ")) .", Rest)
        ;   string_concat(Spelling, " .", Line)
        )
    ).

%!  stored_term(+Module, +Clause, -Term) is det.
%   Term is what the store has for the clause with that reference, if it was remembered.
stored_term(Module, Clause, Term) :-
    (   clause_origin(Clause, written(Text))
    ->  canonical_term(Text, Term)
    ;   clause_property(Clause, fact),
        clause(Module:Head, true, Clause)
    ->  Term = Head
    ;   source_clause(Module, Clause, Source, _, _)
    ->  Term = Source
    ;   once(own_rule(Module:_, Compiled, Clause)),
        as_written(Compiled, Rule),
        ( subsumes_term((_ :- true), Rule) -> arg(1, Rule, Term) ; Term = Rule )
    ).

%!  written_clause(+Module, +Clause, -Term) is det.
%   Term is what the clause was made from, without its module: a grammar rule is still one.
written_clause(Module, Clause, Term) :-
    stored_term(Module, Clause, Stored),
    clause_module(Module, Stored, _, Term).

%!  fingerprint(+Term, -Number) is det.
%   Equal for variants. The store counts a file's changes by these, and never tells clauses apart by them.
fingerprint(Term, Number) :-
    term_hash(Term, Hash),
    (   var(Hash)
    ->  variant_hash(Term, Number)
    ;   Number = Hash
    ).

%!  rule_key(+Term, -Key) is det.
%   The comment above a remembered rule is kept as the doc of Key, which is no predicate's indicator.
rule_key(Term, rule/of(Number)) :-
    fingerprint(Term, Number).

%!  readable_text(+Module, +Term, -Text:string) is det.
%   One line, with operators, that reads back as Term in Module.
readable_text(Module, Term, Text) :-
    name_variables(Term, [], Names),
    format(string(Written), "~W",
           [Term, [quoted(true), module(Module), spacing(next_argument), variable_names(Names)]]),
    without_overrides(Written, Text).
