/** <module> Rule packs: rules that a toolset lays over the default memory */

:- module(hornbox_packs,
          [ lay_pack/1                  % +Name
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../load/clauses/clauses', [add_clause/3, clause_indicator/2]).
:- use_module('../memory/memories', [memory_module/2]).
:- use_module('../memory/predicates', [claim_predicate/2, defining_module/3]).
:- use_module(dependency_graph, []).

:- dynamic
    pack_rule/3.                        % Pack, Line, Rule

pack_facts(diagnose, [depends/2, error/2]).

%!  lay_pack(+Name) is det.
%   A predicate that the memory defines itself stays the memory's.
lay_pack(Pack) :-
    forall(memory_module(default, Home), lay_pack(Pack, Home)).

lay_pack(Pack, Home) :-
    pack_facts(Pack, Facts),
    forall(( member(Indicator, Facts), \+ defining_module(Home, Indicator, _) ), claim_predicate(Home, Indicator)),
    findall(Line-Rule,
            ( pack_rule(Pack, Line, Rule),
              clause_indicator(Rule, Name/Arity),
              \+ ( defining_module(Home, Name/Arity, Owner), functor(Head, Name, Arity), clause(Owner:Head, _) )
            ),
            Rules),
    file_name_extension(Pack, pl, Label),
    forall(member(Line-Rule, Rules), add_clause(Home, Rule, [file(Label, Line)])).

read_pack(Pack) :-
    format(atom(Path), '/hornbox/compat/~w.pl', [Pack]),
    setup_call_cleanup(open(Path, read, Stream), read_rules(Stream, Pack), close(Stream)).

read_rules(Stream, Pack) :-
    read_term(Stream, Rule, [term_position(Position), singletons(warning)]),
    (   Rule == end_of_file
    ->  true
    ;   stream_position_data(line_count, Position, Line),
        assertz(pack_rule(Pack, Line, Rule)),
        read_rules(Stream, Pack)
    ).

:- forall(pack_facts(Pack, _), read_pack(Pack)).
