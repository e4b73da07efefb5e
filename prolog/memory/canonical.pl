/** <module> The form in which clauses are stored

It needs no operators and no flags, and is one line. Two clauses are the same when their canonical
texts are, so a change to this form is a change of the store's format.
*/

:- module(hornbox_canonical,
          [ canonical_text/2,           % +Term, -Text
            canonical_term/2,           % +Text, -Term
            read_canonical/2,           % +Stream, -Term
            written_clause/3,           % +Module, +Clause, -Term
            readable_text/3             % +Module, +Term, -Text
          ]).
:- use_module('../solve/answers', [name_variables/3]).
:- use_module(memories, [clause_origin/2]).

%!  canonical_text(+Term, -Text:string) is det.
canonical_text(Term, Text) :-
    format(string(Text), "~k", [Term]).

%!  canonical_term(+Text, -Term) is det.
canonical_term(Text, Term) :-
    term_string(Term, Text, [module(hornbox_canonical)]).

%!  read_canonical(+Stream, -Term) is det.
read_canonical(Stream, Term) :-
    read_term(Stream, Term, [module(hornbox_canonical)]).

%!  written_clause(+Module, +Clause, -Term) is det.
%   Term is what the clause with that reference was made from: a grammar rule is still one.
written_clause(Module, Clause, Term) :-
    (   clause_origin(Clause, written(Text))
    ->  canonical_term(Text, Term)
    ;   clause_property(Clause, fact),
        clause(Module:Head, true, Clause)
    ->  Term = Head
    ;   rule(Module:_, Term, Clause)
    ).

%!  readable_text(+Module, +Term, -Text:string) is det.
%   One line, with operators, that reads back as Term in Module.
readable_text(Module, Term, Text) :-
    name_variables(Term, [], Names),
    format(string(Text), "~W",
           [Term, [quoted(true), module(Module), spacing(next_argument), variable_names(Names)]]).
