/** <module> Start-up

The shim loads this file once. What it leaves in memory is the first image, so every library loaded
and every cache filled here is free in all later calls.
*/

:- module(hornbox_boot, []).

:- set_prolog_flag(encoding, utf8).
:- forall(member(Stream, [user_input, user_output, user_error]),
          set_stream(Stream, encoding(utf8))).
:- set_stream(user_output, buffer(false)).
:- prompt(_, '').
% trace/0 then prints its ports without waiting for a key, and shows none of our own predicates.
:- leash(-all).
:- set_prolog_flag(generate_debug_info, false).
:- set_prolog_flag(message_context, []).
:- set_prolog_flag(warn_override_implicit_import, false).
% The files never change, so a search result never goes stale.
:- set_prolog_flag(file_search_cache_time, 2_000_000_000).
% Out of reach, so that the sandbox's memory limit comes first: that one cannot be caught.
:- set_prolog_flag(stack_limit, 4_000_000_000).
:- set_prolog_flag(table_space, 4_000_000_000).
% See trust_good_indexes/2 in indexes.pl; this covers the facts that a goal asserts.
:- set_prolog_flag(ci_min_speedup_ratio, 100.0).

:- asserta(user:file_search_path(library, '/hornbox/library')).
:- asserta(user:file_search_path(autoload, '/hornbox/library')), reload_library_index.

:- use_module(engine/refusals, []).
:- use_module(engine/fast_terms, []).
:- use_module(engine/libraries, [preload_libraries/0]).
:- preload_libraries.
:- use_module(engine/extremes, []).
:- use_module(library/money, []).
:- use_module(requests/main, []).
:- use_module(requests/component, []).
:- use_module(warm_up, [warm_up/0]).
% Module user is the addressed memory, whose predicates and operators must not reach our own code.
:- forall(( current_module(Module), sub_atom(Module, 0, _, _, hornbox_) ), set_module(Module:base(system))).
:- set_prolog_flag(generate_debug_info, true).
:- initialization(warm_up).
