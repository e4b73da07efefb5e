/** <module> Where a clause came from

The guest knows the place of a clause from `program` or a file. For a remembered one it asks the host:
a reply names the clauses, and the next request brings their sources, assumptions and authors. It asks
who loaded a stored file in the same way.
*/

:- module(hornbox_citations,
          [ cite/3,                     % +Module, +Clause, -Citation
            ask_about/3,                % +Module, +Clause, -Citation
            emit_questions/0,
            take_answers/1,             % +Request
            citation_sources/2,         % +Citation, -Sources
            citation_assumptions/2,     % +Citation, -Assumptions
            citation_authors/2,         % +Citation, -Authors
            citation_supports/3,        % +Citation, +Assumed, -Text
            citation_text/2             % +Citation, -Text
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, nth0/3]).
:- use_module('../load/clauses/canonical', [stored_term/3]).
:- use_module('../load/clauses/literals', [stored_text/3]).
:- use_module('../base/host', [emit/2, field/3, field/4]).
:- use_module('../memory/memories', [memory_module/2, module_home/2]).
:- use_module('../memory/origins', [clause_file/3, is_stored_file/1, place_text/3]).

:- dynamic
    question/4,                         % Clause or file, Number, Memory, canonical text or place
    answer/2.                           % Number, Dict

%!  cite(+Module, +Clause, -Citation) is det.
%   Citation is place(Text), loaded(Text, Number), stored(Number), or `none` for a clause that the
%   goal has retracted.
cite(Module, Clause, Citation) :-
    (   clause_file(Clause, File, Line)
    ->  place_text(File, Line, Place),
        (   ask_about_file(File, Place, Number)
        ->  Citation = loaded(Place, Number)
        ;   Citation = place(Place)
        )
    ;   ask_about(Module, Clause, Citation)
    ).

ask_about_file(File, _, Number) :-
    question(File, Number, _, _),
    !.
ask_about_file(File, Place, Number) :-
    is_stored_file(File),
    atomic_list_concat([_, _, Memory|_], /, File),
    ask(File, Memory, Place, Number).

ask(Subject, Memory, Text, Number) :-
    flag(hornbox_questions, Number, Number + 1),
    assertz(question(Subject, Number, Memory, Text)).

%!  ask_about(+Module, +Clause, -Citation) is det.
ask_about(Module, Clause, Citation) :-
    (   question(Clause, Number, _, _)
    ->  Citation = stored(Number)
    ;   module_home(Module, Home),
        memory_module(Memory, Home),
        \+ clause_property(Clause, erased),
        stored_term(Module, Clause, Term)
    ->  stored_text(Module, Term, Canonical),
        ask(Clause, Memory, Canonical, Number),
        Citation = stored(Number)
    ;   Citation = none
    ).

%!  emit_questions is semidet.
%   Fails when there is nothing to ask.
emit_questions :-
    findall([Memory, Canonical], question(_, _, Memory, Canonical), Questions),
    Questions \== [],
    emit(cite, Questions).

%!  take_answers(+Request) is det.
take_answers(Request) :-
    field(Request, citations, Answers),
    forall(nth0(Number, Answers, Answer), assertz(answer(Number, Answer))).

%!  citation_sources(+Citation, -Sources:list) is det.
citation_sources(place(Place), Sources) =>
    Sources = [Place].
citation_sources(loaded(Place, _), Sources) =>
    Sources = [Place].
citation_sources(Citation, Sources) =>
    answered(Citation, sources, Sources).

%!  citation_assumptions(+Citation, -Assumptions:list) is det.
%   Any one of them keeps the clause. None is listed for a clause that has another support too.
citation_assumptions(Citation, Assumptions) :-
    answered(Citation, assumptions, Assumptions).

%!  citation_authors(+Citation, -Authors:list) is det.
citation_authors(Citation, Authors) :-
    answered(Citation, authors, Authors).

%!  citation_supports(+Citation, +Assumed:list, -Text:atom) is det.
%   Its sources, these assumptions and its authors, as they are shown beside a clause.
citation_supports(Citation, Assumed, Text) :-
    citation_sources(Citation, Sources),
    maplist(string_concat("assuming "), Assumed, Assuming),
    citation_authors(Citation, Authors),
    maplist(string_concat("by "), Authors, Bylines),
    append([Sources, Assuming, Bylines], Supports),
    atomic_list_concat(Supports, ', ', Text).

answered(Citation, Key, List) :-
    (   ( Citation = stored(Number) ; Citation = loaded(_, Number) ),
        answer(Number, Answer)
    ->  field(Answer, Key, [], List)
    ;   List = []
    ).

%!  citation_text(+Citation, -Text) is semidet.
%   The clause as it was written.
citation_text(stored(Number), Text) :-
    answer(Number, Answer),
    field(Answer, text, Text).
