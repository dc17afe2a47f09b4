from explorer.ui.shell.window import Window


def test_a_menu_that_is_opened_during_start_up_says_so_and_then_fills(app, qtbot):
    qtbot.addWidget(window := Window())
    window.show()
    for menu in window.menus.values():
        assert [(action.text(), action.isEnabled()) for action in menu.actions()] == [("Starting…", False)]
    lessons = window.menus["Lessons"]
    lessons.popup(window.pos())
    list(window.starting_work())
    app.window.menus["Lessons"].aboutToShow.emit()
    usual = [action.text() for action in app.window.menus["Lessons"].actions()]
    assert lessons.isVisible() and [action.text() for action in lessons.actions()] == usual
    lessons.close()
