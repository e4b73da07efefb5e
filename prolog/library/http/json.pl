/** <module> library(json) under its older name */

:- module(hornbox_http_json, []).
:- reexport(library(json)).
