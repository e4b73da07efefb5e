/** <module> Finding what a purge is to erase

The host sends every clause, file and table that a memory has ever had. None of it is loaded.
*/

:- module(hornbox_purging,
          [ purge_step/2                % +Step, +Request
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [call_nth/2, limit/2]).
:- use_module('../load/clauses/canonical', [fingerprint/2]).
:- use_module('../load/clauses/clauses', [clause_head/2, clause_module/4, is_fact/1]).
:- use_module('../memory/tables/columns', [column_key/2, is_row/1]).
:- use_module('../base/host').
:- use_module('../memory/memories', [address_memory/2]).
:- use_module('../base/messages', [brief_text/3]).
:- use_module('../base/notation', [exact_value/2, with_exact_values/2]).
:- use_module('../memory/origins', [clause_place/2, file_label/2]).
:- use_module('../memory/predicates', [memory_predicate/3]).
:- use_module('../base/reader', [read_terms/4]).
:- use_module('../analyse/rows', [row_pattern/3, with_row_head/3]).
:- use_module('../load/clauses/schema', [clause_text/3]).
:- use_module('../memory/tables/served', [read_table/4, stub_body/3]).
:- use_module('../load/clauses/stored', [each_attached/2]).
:- use_module('../memory/tables/own_clauses', [own_clause/3]).

:- dynamic
    mention/2,                          % A term or `none`, its text
    pattern/1,                          % Head :- Body, where a pattern of facts has the body `true`
    named_pattern/1,                    % A row, which an older version of a table may have in another order
    watched/4,                          % Head, File, Id and limit of a change that has so far hidden nothing that stays
    doomed/1,                           % The id of such a change, once it has hidden something that goes
    erased_name/1.                      % That of a predicate

%!  purge_step(+Step, +Request) is det.
purge_step(begin, Request) :-
    address_memory(Request, Home),
    (   field(Request, mentioning, Given)
    ->  note_mention(Home, Given),
        findall(Text, ( mention(_, Word), atom_string(Word, Text) ), Texts)
    ;   field(Request, pattern, Given),
        read_terms(pattern, Given, Home, Patterns),
        maplist(note_pattern(Home), Patterns),
        findall(Text, ( pattern((Head :- _)), functor(Head, Name, _, _), atom_string(Name, Text) ), Texts)
    ),
    emit(texts, Texts).
purge_step(clauses, Request) :-
    address_memory(Request, Home),
    each_attached(Id-Term, ( goes(Home, Term) -> emit(numbers, [Id]) ; watch_change(Id, Term) )).
purge_step(file, Request) :-
    address_memory(Request, Home),
    atom_field(Request, path, File),
    ( source_file_property(File, module(Own)) -> true ; Own = Home ),
    flag(hornbox_purged_files, Number, Number + 1),
    atom_concat(hornbox_purged_, Number, Module),
    set_module(Module:base(Own)),
    open_attachment(Stream),
    ignore(( peek_string(Stream, 2, "#!"), skip(Stream, 0'\n) )),
    cut_terms(Stream, file(File, Home, Module), none),
    close(Stream).
purge_step(rows, Request) :-
    address_memory(Request, Home),
    maplist(atom_field(Request), [path, name, chunks], [File, Name, Chunks]),
    field(Request, columns, Columns),
    length(Columns, Arity),
    functor(Head, Name, Arity),
    findall(Head, ( named_pattern(Row), is_dict(Row, Name), dict_pairs(Row, _, Pairs), maplist(place(Columns, Head), Pairs) ), Named),
    forall(( once(( mention(_, _) ; Named \== [] ; \+ \+ pattern((Head :- true)) )),
             call_nth(read_table(Chunks-[], Head, _, Fact), Nth),
             goes_from(File, Home, Fact, Named)
           ),
           ( Number is Nth - 1, hornbox_shim:hand_over(row(Number)) )).
purge_step(finish, _) :-
    findall(Id, doomed(Id), Ids),
    emit(numbers, Ids),
    findall(Text, ( erased_name(Name), atom_string(Name, Text) ), Texts),
    emit(texts, Texts).
purge_step(remains, Request) :-
    address_memory(Request, Home),
    findall(Place, limit(10, remaining(Home, Place)), Places),
    emit(texts, Places).

place(Columns, Head, Key-Value) :-
    nth1(Position, Columns, Column),
    atom_field(Column, name, Name),
    column_key(Name, Key),
    arg(Position, Head, Value).

%   People type a name or a number as it stands, with no quotes. So it may read as a variable, or not at all.
note_mention(Home, Given) :-
    normalize_space(atom(Typed), Given),
    (   catch(read_terms(mentioning, Given, Home, [Term]), hornbox_error(_, _, _), fail),
        ground(Term)
    ->  ( ( atom(Term) ; string(Term) ) -> atom_string(Word, Term) ; Word = Typed ),
        (   integer(Term),
            \+ sub_atom(Typed, _, _, _, '.'),
            \+ format(atom(Typed), "~w", [Term])
        ->  Meant = none
        ;   with_exact_values(Term, Exact),
            Meant = term(Exact)
        )
    ;   Meant-Word = none-Typed
    ),
    (   Word == ''
    ->  refuse(invalid_argument, "`--mentioning` needs a term that is not empty.", [])
    ;   assertz(mention(Meant, Word))
    ).

note_pattern(Home, Given) :-
    (   is_row(Given)
    ->  with_exact_values(Given, Row),
        assertz(named_pattern(Row)),
        catch(findall(Found, row_pattern(Home, Given, Found), Patterns), hornbox_error(unknown_predicate, _, _), Patterns = [])
    ;   findall(Found, row_pattern(Home, Given, Found), Patterns)
    ),
    forall(member(Pattern, Patterns),
           (   \+ is_list(Pattern),
               catch(as_rule(Pattern, Rule), hornbox_error(_, _, _), fail)
           ->  with_exact_values(Rule, Exact),
               assertz(pattern(Exact))
           ;   refuse(invalid_argument, "A pattern is a fact or a rule, such as iban(e42, _). End each with a full stop.", [])
           )).

%   Fails for a directive.
as_rule(Term, (Head :- Body)) :-
    nonvar(Term),
    \+ memberchk(Term, [(:- _), (?- _)]),
    clause_module(user, Term, _, Plain),
    clause_head(Plain, Head),
    ( is_fact(Plain) -> Body = true ; Plain = (_ :- Given) -> Body = Given ; Body = Plain ).

%   Notes it as an example too.
goes(Home, Term) :-
    (   mention(Meant, Word)
    ->  mentions(Meant, Word, Term)
    ;   memberchk(Term, [(:- Directive), (?- Directive)])
    ->  once(( sub_term(Goal, Directive), asserted(Goal, Clause), ground(Clause), matches(Home, Clause) ))
    ;   matches(Home, Term)
    ),
    note_erased(Home, Term).

asserted(Goal, Clause) :-
    nonvar(Goal),
    memberchk(Goal, [assert(Clause), asserta(Clause), assertz(Clause)]).

matches(Home, Term) :-
    catch(( with_row_head(Home, Term, Placed), with_exact_values(Placed, Headed), as_rule(Headed, Rule) ),
          hornbox_error(_, _, _), fail),
    \+ \+ pattern(Rule).

%   Tables have been looked through as the store has them.
remaining(Home, Place) :-
    memory_predicate(Home, Module, Name/Arity),
    functor(Head, Name, Arity),
    own_clause(Module:Head, Body, Clause),
    \+ stub_body(Body, _, _),
    ( Body == true -> Term = Head ; Term = (Head :- Body) ),
    ( mention(Meant, Word) -> mentions(Meant, Word, Term) ; matches(Home, Term) ),
    brief_text(Module, Term, Text),
    ( clause_place(Clause, Where) -> true ; Where = "a directive" ),
    format(string(Place), "~w gives ~w", [Where, Text]).

note_erased(Home, Term) :-
    (   catch(as_rule(Term, (Head :- _)), hornbox_error(_, _, _), fail)
    ->  functor(Head, Name, _, _),
        forall(\+ erased_name(Name), assertz(erased_name(Name))),
        flag(hornbox_examples, Count, Count + 1),
        forall(( Count < 400, clause_text(Home, Term, Text) ), emit(removed, Text))
    ;   true
    ).

mentions(Meant, Word, Term) :-
    has_mention(Meant, Word, cells(Term)).

%   The host matches the text, so that all of a purge agrees on what a word is.
has_mention(Meant, Word, Cells) :-
    (   has_word(Cells, Word)
    ->  true
    ;   once(( arg(_, Cells, Argument), nonvar(Argument), is_or_holds(Meant, Word, Argument) ))
    ).

is_or_holds(term(Meant), _, Term), is_same(Meant, Term) =>
    true.
is_or_holds(Meant, Word, List), is_list(List) =>
    (   maplist(is_code, List),
        atom_codes(Text, List),
        has_word(text(Text), Word)
    ->  true
    ;   compound_name_arguments(Cells, cells, List),
        has_mention(Meant, Word, Cells)
    ).
is_or_holds(Meant, Word, Term), compound(Term) =>
    compound_name_arguments(Term, Name, Arguments),
    compound_name_arguments(Cells, cells, Arguments),
    once(( has_word(text(Name), Word) ; has_mention(Meant, Word, Cells) )).
is_or_holds(_, _, _) =>
    fail.

is_same(Meant, Term) :-
    (   atomic(Meant)
    ->  exact_value(Term, Exact)
    ;   with_exact_values(Term, Exact)
    ),
    Exact == Meant.

is_code(Code) :-
    integer(Code),
    ( between(9, 0xD7FF, Code) -> true ; between(0xE000, 0x10FFFF, Code) ).

has_word(Cells, Word) :-
    hornbox_shim:ask_host(ask(mentions, Word), Cells, none, Found),
    Found == 1.

%   A `forget` of loaded clauses is stored as its pattern, which may have the very data that is to go.
watch_change(Id, Term) :-
    forall(( Term = (:- hide(File, _, Pattern, Most)), with_exact_values(Pattern, Exact), as_rule(Exact, (Head :- _)) ),
           assertz(watched(Head, File, Id, Most))).

goes_from(File, Home, Term, Named) :-
    ( ( Named \== [], with_exact_values(Term, Row), \+ \+ memberchk(Row, Named) -> note_erased(Home, Term) ; goes(Home, Term) ) -> Goes = true ; Goes = false ),
    forall(( \+ \+ watched(_, File, _, _),
             with_exact_values(Term, Exact),
             catch(as_rule(Exact, (Head :- _)), hornbox_error(_, _, _), fail),
             clause(watched(Head, File, Id, Most), true, Watch)
           ),
           note_hidden(Goes, Id, Most, Watch)),
    Goes == true.

%   One with a limit has taken the first clause that it met.
note_hidden(true, Id, Most, Watch) =>
    forall(\+ doomed(Id), assertz(doomed(Id))),
    forall(Most \== infinite, erase(Watch)).
note_hidden(false, Id, _, Watch) =>
    retractall(doomed(Id)),
    erase(Watch).

%   Cut is the line on which the term before ended, if that goes.
cut_terms(Stream, Context, Cut) :-
    Context = file(File, Home, Module),
    character_count(Stream, Before),
    (   read_term(Stream, Term, [module(Module), syntax_errors(quiet), term_position(Position), comments(Comments)])
    ->  maplist(cut_comment(Cut), Comments),
        stream_position_data(char_count, Position, Start),
        character_count(Stream, End),
        catch(learn_syntax(Term, Module), _, true),
        (   Term \== end_of_file,
            goes_from(File, Home, Term, [])
        ->  warn_of_directive(Term, File, Module),
            findall(fingerprint-Number, ( Term \= (:- _), fingerprint(Term, Number) ), More),
            emit(cut, object([start-Start, end-End|More])),
            line_count(Stream, Next)
        ;   Next = none
        )
    ;   cut_unread(Stream, Before),
        Next = none
    ),
    (   Term == end_of_file
    ->  character_count(Stream, Last),
        read_string(Stream, _, _),
        cut_unread(Stream, Last)
    ;   cut_terms(Stream, Context, Next)
    ).

warn_of_directive(Term, File, Module) :-
    (   memberchk(Term, [(:- Directive), (?- Directive)])
    ->  file_label(File, Label),
        brief_text(Module, Term, Text),
        (   memberchk(Directive, [module(_, _), if(_), elif(_), op(_, _, _), begin_tests(_), begin_tests(_, _)])
        ->  refuse(invalid_argument, "A version of ~w has `~w`, and could not be read as before without it. Nothing was \c
                                      changed. Purge that file with --source, and load it again once you have edited it.", [Label, Text])
        ;   warn("~w loses the whole directive `~w`, and so all else that it did.", [Label, Text])
        )
    ;   true
    ).

cut_unread(Stream, Start) :-
    character_count(Stream, End),
    emit(cut, object([start-Start, end-End, is_unread- @(true)])).

%   The lines of `%` comments go one by one.
cut_comment(Cut, Position-Comment) :-
    stream_position_data(char_count, Position, Start),
    stream_position_data(line_count, Position, Line),
    ( sub_string(Comment, 0, _, _, "%") -> split_string(Comment, "\n", "", Pieces) ; Pieces = [Comment] ),
    cut_pieces(Pieces, Start, Line, Cut).

cut_pieces([], _, _, _).
cut_pieces([Piece|Pieces], Start, Line, Cut) :-
    string_length(Piece, Length),
    End is Start + Length,
    forall(once(( Line == Cut ; mention(_, Word), has_word(text(Piece), Word) )), emit(cut, object([start-Start, end-End]))),
    Next is End + 1,
    cut_pieces(Pieces, Next, later, Cut).

learn_syntax((:- op(Priority, Type, Names)), Module) =>
    op(Priority, Type, Module:Names).
learn_syntax((:- module(_, Exports)), Module) =>
    forall(member(op(Priority, Type, Names), Exports), op(Priority, Type, Module:Names)).
learn_syntax((:- use_module(library(Name))), Module) =>
    use_module(Module:library(Name)).
learn_syntax(_, _) =>
    true.
