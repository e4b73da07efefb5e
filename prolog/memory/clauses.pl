/** <module> From a term as written to a clause of a memory */

:- module(hornbox_clauses,
          [ add_clause/3,               % +Module, +Term, +Origins
            clause_indicator/2,         % +Term, -Indicator
            clause_head/2,              % +Term, -Head
            is_fact/1,                  % +Term
            compilable/3                % +Module, +Term, -Clause
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../load/arithmetic', [assert_clause/3]).
:- use_module(goals, [adapt_rule/3]).
:- use_module('../protocol/host', [refuse/3]).
:- use_module(memories, [claim_predicate/2, note_origin/2]).
:- use_module('../protocol/messages', [brief_text/3]).

%!  add_clause(+Module, +Term, +Origins:list) is det.
%   Adds a fact, rule or grammar rule at the end of its predicate.
add_clause(Module, Term, Origins) :-
    clause_indicator(Term, Indicator),
    claim_predicate(Module, Indicator),
    compilable(Module, Term, Clause),
    assert_clause(Module, Clause, Reference),
    maplist(note_origin(Reference), Origins).

%!  compilable(+Module, +Term, -Clause) is det.
%   Clause is what assertz/1 needs for Term.
compilable(Module, Term, Clause), ( Term = (_ --> _) ; Term = (_ ==> _) ) =>
    dcg_translate_rule(Term, Translated),
    compilable(Module, Translated, Clause).
compilable(_, Term, Clause), is_fact(Term) =>
    Clause = Term.
compilable(Module, Term, Clause) =>
    expand_dict_access(Term, Expanded),
    adapt_rule(Module, Expanded, Clause).

%   Turns Dict.key into calls. expand_term/2 is slow, so only the rules that need it get it.
expand_dict_access(Rule0, Rule) :-
    (   sub_term(Part, Rule0),
        compound(Part),
        compound_name_arity(Part, '.', 2)
    ->  expand_term(Rule0, Rule)
    ;   Rule = Rule0
    ).

%!  is_fact(+Term) is semidet.
is_fact((_ :- _)) => fail.
is_fact((_ --> _)) => fail.
is_fact((_ => _)) => fail.
is_fact((_ ==> _)) => fail.
is_fact(_) => true.

%!  clause_indicator(+Term, -Indicator) is det.
%   Indicator is the predicate that Term adds a clause to.
clause_indicator(Term, Name/Arity) :-
    clause_head(Term, Head),
    functor(Head, Name, Arity, _).

%!  clause_head(+Term, -Head) is det.
%   The head of a grammar rule has its two list arguments.
clause_head((Left :- _), Head) =>
    callable_head(Left, Head).
clause_head(((Left, _Guard) => _), Head) =>
    callable_head(Left, Head).
clause_head((Left => _), Head) =>
    callable_head(Left, Head).
clause_head((Left --> _), Head) =>
    nonterminal_head(Left, Head).
clause_head((Left ==> _), Head) =>
    nonterminal_head(Left, Head).
clause_head(Fact, Head) =>
    callable_head(Fact, Head).

nonterminal_head((Nonterminal, _PushBack), Head) =>
    nonterminal_head(Nonterminal, Head).
nonterminal_head(Nonterminal, Head) =>
    callable_head(Nonterminal, Short),
    dcg_translate_rule((Short --> []), Clause),
    clause_head(Clause, Head).

callable_head(Term, _) :-
    compound(Term),
    compound_name_arity(Term, '.', 2),
    !,
    refuse(syntax, "A full stop needs a space or a new line after it; without one, it joins two terms.", []).
callable_head(Term, Head) :-
    (   callable(Term),
        \+ is_dict(Term)
    ->  Head = Term
    ;   brief_text(user, Term, Text),
        refuse(invalid_argument,
               "~w cannot be a clause or its head. Write name(Argument, …), with a lower-case name.",
               [Text])
    ).
