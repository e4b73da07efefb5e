/** <module> Reading the terms of a file for load_files/2

This stands in for read_clause/3 on a user's text. It refuses a syntax error with its place, notes
what `schema` and `explain` will want, and takes runs of plain facts by itself: expanding a term
costs several times as much as reading it, and leaves a plain fact as it is.
*/

:- module(hornbox_terms,
          [ read_from/1,                % +Source
            forget_plain_facts/0,
            verbatim_term/2             % ?Module, ?Term
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(clauses/canonical, [fingerprint/2]).
:- use_module(clauses/clauses, [clause_indicator/2, clause_module/4, has_dict_access/1, is_fact/1]).
:- use_module('../base/comments', [doc_comment/4]).
:- use_module(compiling, [is_joined/2, join_predicate/2]).
:- use_module('../memory/decimals', [use_notation_of/1]).
:- use_module('../memory/declarations').
:- use_module('../base/syntax/languages', [must_not_be_json/1]).
:- use_module(clauses/written, [note_typed/6]).
:- use_module('../engine/interception', [intercept/3]).
:- use_module('../memory/memories', [loading/2, module_home/2]).
:- use_module(load_errors).
:- use_module('../memory/origins', [clause_file/3, file_label/2, is_own_file/1, place_text/3]).
:- use_module('../memory/predicates', [has_clauses/2]).
:- use_module('../memory/problems', [note_problem_while/5]).
:- use_module(progress).
:- use_module('../base/reader', [next_term/4, singleton_advice/2, source_label/2, source_stream/2]).
:- use_module('../analyse/rows', [with_row_goals/3, with_row_head/3]).
:- use_module(clauses/source_text, [note_term_start/2]).
:- use_module(clauses/stored, [has_remembered/2, is_hidden_declaration/2]).
:- use_module(translation, [translated/4]).
:- use_module('../memory/declared/vocabulary', [name_placeholders/3]).
:- use_module('../engine/attributes', [attribute/3, is_linked/1]).
:- use_module('../engine/compiler', [is_being_loaded/1, is_dict_expansion/1, record_clause/3, record_clause/4, source_module/1]).

:- dynamic
    text_source/2,                      % Stream, the reader's source for it, where it is no file's
    plain_fact/1,                       % The most general head of a predicate whose facts need no expansion
    previous/1,                         % Module:Indicator of the last clause, for doc comments
    verbatim_term/2,                    % Module, a rule of CHR, which has no clause of its own
    engine_expansion/1.                 % A clause of term_expansion that changes no plain fact

:- forall(( member(Head, [term_expansion(_, _), term_expansion(_, _, _, _)]),
            clause(system:Head, _, Clause),
            is_dict_expansion(Clause)
          ),
          assertz(engine_expansion(Clause))).

%!  read_from(+Source) is det.
%   Source is text that a caller typed, which load_files/2 is about to read.
read_from(Source) :-
    source_stream(Source, Stream),
    assertz(text_source(Stream, Source)).

%!  forget_plain_facts is det.
%   For whenever the module, the file or the expansions may have changed.
forget_plain_facts :-
    forall(clause(plain_fact(_), true, Clause), erase(Clause)).

own_stream(Stream, File) :-
    loading(_, _),
    is_being_loaded(Stream),
    stream_property(Stream, file_name(File)),
    is_own_file(File),
    !.

%   In a branch of `:- if` that is not taken, the engine passes over syntax errors.
next_clause(Stream, File, Options, Term) :-
    source_module(Module),
    use_notation_of(Module),
    (   memberchk(syntax_errors(quiet), Options)
    ->  forget_plain_facts,
        read_term(Stream, Term, [module(Module)|Options])
    ;   source(Stream, File, Source),
        catch(read_unplain(Source, File, Module, Read), hornbox_error(Kind, Why, Place),
              end_load(hornbox_error(Kind, Why, Place))),
        Read = read(Written, Names, Position, Layout, Singletons, Comments),
        name_placeholders(Module, Written, Names),
        memberchk(variable_names(Names), Options),
        memberchk(term_position(Position), Options),
        memberchk(subterm_positions(Layout), Options),
        stream_position_data(line_count, Position, Line),
        note_place(File, Line),
        note_term_read,
        catch(( take_typed(Stream, Read, Module),
                with_row_head(Module, Written, Headed),
                take_term(read(Headed, Names, Position, Layout, Singletons, Comments), File, Line, Module),
                with_row_goals(Module, Headed, Calling),
                ( is_needless_encoding(Stream, Calling) -> Term = (:- true) ; translated(Calling, File, Module, Term) )
              ),
              Exception,
              ( refuse_or_skip(File, Line, Exception), fail ))
    ).

%   Typed text has been decoded already.
is_needless_encoding(Stream, Term) :-
    subsumes_term((:- encoding(_)), Term),
    text_source(Stream, _).

source(Stream, File, Source) :-
    (   text_source(Stream, Known)
    ->  Source = Known
    ;   file_label(File, Label),
        Source = source(Label, Stream, required)
    ).

take_typed(Stream, read(Term, Names, Position, _, _, _), Module) :-
    (   text_source(Stream, Source)
    ->  must_not_be_json(Term),
        source_label(Source, Label),
        note_typed(Term, Names, Module, Label, Position, Stream)
    ;   true
    ).

refuse_or_skip(File, Line, Exception) :-
    (   subsumes_term(hornbox_error(syntax, _, _), Exception)
    ->  placed_error(File, Line, Exception, Error),
        end_load(Error)
    ;   skip_after("this", File, Line, Exception)
    ).

%   Read is read(Term, Names, Position, Layout, Singletons, Comments), for the next term that is no plain fact.
read_unplain(Source, File, Module, Read) :-
    (   plain_fact(_)
    ->  prolog_load_context(source, Owner),
        repeat,
        plain_facts(100, Source, File-Owner, Module, Numbers, Read),
        report_fingerprints(File, clauses, Numbers),
        note_term_read,
        nonvar(Read),
        !
    ;   Read = read(Term, Names, Position, Layout, Singletons, Comments),
        next_term(Source, Module, [ variable_names(Names), term_position(Position), subterm_positions(Layout),
                                    singletons(Singletons), comments(Comments) ], Term)
    ).

plain_facts(0, _, _, _, [], _) :-
    !.
plain_facts(Left, Source, File-Owner, Module, Numbers, Read) :-
    next_term(Source, Module, [variable_names(Names), term_position(Position), comments(Comments)], Term),
    (   Names == [],
        nonvar(Term),
        plain_fact(Term),
        \+ has_dict_access(Term),
        \+ has_bad_bytes
    ->  record_clause(Owner, -, Module:Term),
        (   Left == 100
        ->  note_term_start(File, Position)
        ;   true
        ),
        fingerprint(Term, Number),
        Numbers = [Number|More],
        succ(Fewer, Left),
        plain_facts(Fewer, Source, File-Owner, Module, More, Read)
    ;   Numbers = [],
        term_singletons(Term, Once),
        findall(Name=_, ( member(Name=Variable, Names), member(Single, Once), Single == Variable ), Singletons),
        Read = read(Term, Names, Position, _, Singletons, Comments)
    ).

take_term(read(Term, _, Position, _, Singletons, Comments), File, Line, Module) :-
    must_have_good_bytes(Term, File, Line),
    forall(( style_check(?(singleton)), singleton_advice(Singletons, Advice) ), mishap(singleton, File, Line, "~w", [Advice])),
    (   Term == end_of_file
    ->  forget_plain_facts,
        retractall(previous(_))
    ;   ( subsumes_term((:- _), Term) ; subsumes_term((?- _), Term) )
    ->  arg(1, Term, Directive),
        forget_plain_facts,
        take_directive(Directive, File, Line, Module),
        forall(documented_predicate(Directive, Indicator), note_comment(Module:Indicator, Position, Comments))
    ;   note_term_start(File, Position),
        fingerprint(Term, Number),
        report_fingerprints(File, clauses, [Number]),
        take_clause(Term, File, Line, Module, Position-Comments)
    ).

%   Natively such bytes in a comment do no harm.
must_have_good_bytes(Term, File, Line) :-
    (   has_bad_bytes
    ->  forget_bad_bytes,
        format(string(Text), "~w", [Term]),
        (   sub_string(Text, _, _, _, "\xFFFD\")
        ->  throw(hornbox_error(syntax, "this is not valid UTF-8. Save the file as UTF-8, or start it with \c
                                         `:- encoding(iso_latin_1).`", []))
        ;   mishap(loading, File, Line, "a comment above this is not valid UTF-8.", [])
        )
    ;   true
    ).

take_directive(Directive, File, Line, Module) :-
    \+ is_hidden_declaration(File, Directive),
    forall(( nonvar(Directive), memberchk(Directive, [if(_), elif(_)]) ), note_goals_ran),
    forall(( declared_in(Module, Directive, Owner, Indicator), Owner == Module, module_home(Owner, _) ),
           ( join_predicate(Owner, Indicator),
             forall(functor(Directive, dynamic, _), warn_of_earlier_facts(Owner, Indicator, File, Line))
           )),
    forall(is_chr_declaration(Directive), assertz(verbatim_term(Module, (:- Directive)))),
    (   is_declaration(Directive),
        \+ is_own_goal(Module, Directive)
    ->  note_declaration(Module, Directive, file(File, Line)),
        fingerprint(Directive, Number),
        report_fingerprints(File, declarations, [Number])
    ;   true
    ).

%   Had they come after the module, they would have joined its predicate.
warn_of_earlier_facts(Module, Indicator, File, Line) :-
    module_home(Module, Home),
    (   Module \== Home,
        has_data(Home, Indicator)
    ->  place_text(File, Line, Place),
        format(string(Message), "the rules of module ~q do not see the facts of ~q that the memory had before this file. \c
                                 To join them, forget those facts and add them again.", [Module, Indicator]),
        note_problem_while(has_data(Home, Indicator), Home, disconnected, Place, Message)
    ;   true
    ).

%   Remembered clauses, or the rows of a table.
has_data(Home, Name/Arity) :-
    has_clauses(Home, Name/Arity),
    (   has_remembered(Home, Name/Arity)
    ->  true
    ;   functor(Head, Name, Arity),
        once(clause(Home:Head, _, Clause)),
        clause_file(Clause, File, _),
        \+ was_read(File)
    ).

take_clause(Term, _, _, Module, _), is_constraint_rule(Term) =>
    assertz(verbatim_term(Module, Term)).
take_clause(Term, File, Line, Source, Position-Comments) =>
    (   compound(Term),
        compound_name_arity(Term, '.', 2)
    ->  clause_indicator(Term, _)
    ;   true
    ),
    forall(dotted_name(Term, Name, Key),
           mishap(loading, File, Line,
                  "~w.~w is not one name, and no goal can ask for it. Put it in single quotes.", [Name, Key])),
    (   catch(( clause_module(Source, Term, Module, Plain), clause_indicator(Plain, Indicator) ), hornbox_error(_, _, _), fail)
    ->  note_comment(Module:Indicator, Position, Comments),
        consider_plain(Term, Source, Indicator)
    ;   forget_plain_facts
    ),
    forall(has_own_expansions(Source), note_goals_ran).

is_constraint_rule(Term) :-
    compound(Term),
    compound_name_arity(Term, Name, 2),
    memberchk(Name, [<=>, ==>, @, pragma]),
    current_module(chr),
    module_property(chr, file(_)).

is_chr_declaration(Directive) :-
    compound(Directive),
    compound_name_arity(Directive, Name, _),
    memberchk(Name, [chr_constraint, chr_type, chr_option]).

dotted_name(Fact, Name, Key) :-
    is_fact(Fact),
    has_dict_access(Fact),
    once(( sub_term(Part, Fact), compound(Part), compound_name_arguments(Part, '.', [Name, Key]), atom(Name) )).

note_comment(Module:Indicator, Position, Comments) :-
    (   previous(Module:Indicator)
    ->  true
    ;   retractall(previous(_)),
        assertz(previous(Module:Indicator)),
        stream_position_data(line_count, Position, Line),
        stream_position_data(char_count, Position, Start),
        forall(doc_comment(Comments, Line, Start, Text), note_doc(Module, Indicator, Text))
    ).

%   The predicate's first clause has gone the usual way, so the later ones need nothing but adding.
consider_plain(Term, Module, Name/Arity) :-
    functor(Head, Name, Arity),
    (   Name == term_expansion
    ->  forget_plain_facts
    ;   is_fact(Term),
        Term \= _:_,
        is_joined(Module, Name/Arity),
        \+ plain_fact(Head),
        \+ ( expansion(Module, Head, Clause), \+ engine_expansion(Clause) )
    ->  assertz(plain_fact(Head))
    ;   true
    ).

expansion(Module, Term, Clause) :-
    default_module(Module, Expander),
    member(Head, [term_expansion(Term, _), term_expansion(Term, _, _, _)]),
    is_linked(Expander:Head),
    attribute(Expander:Head, number_of_clauses, _),
    clause(Expander:Head, _, Clause).

%   An expansion is a goal of the user's too.
has_own_expansions(Module) :-
    default_module(Module, Expander),
    member(Head, [term_expansion(_, _), term_expansion(_, _, _, _), goal_expansion(_, _), goal_expansion(_, _, _, _)]),
    is_linked(Expander:Head),
    attribute(Expander:Head, number_of_clauses, _),
    (   Expander == system
    ->  clause(system:Head, _, Clause),
        clause_property(Clause, file(File)),
        is_own_file(File)
    ;   clause(Expander:Head, _)
    ),
    !.

:- intercept(read_clause(Stream, Term, Options), Original,
             (   hornbox_terms:own_stream(Stream, File)
             ->  hornbox_terms:next_clause(Stream, File, Options, Term)
             ;   Original
             )).
