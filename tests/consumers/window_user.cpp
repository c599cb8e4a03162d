// Linked into the Qt example, this plays its user: it asks, approves, reads the answer, asks again and presses Stop.
#include <QtWidgets>

#include "../c/check.h"

template <class Widget>
static Widget *find() {
    for (QWidget *widget : QApplication::allWidgets()) {
        if (auto *found = qobject_cast<Widget *>(widget); found && (found->isWindow() || !found->window()->isModal()))
            return found;
    }
    return nullptr;
}

static void type(const char *text) {
    find<QLineEdit>()->setText(text);
    emit find<QLineEdit>()->returnPressed();
}

static void take_step() {
    static int step = 0, ticks_while_tool_ran = 0;
    const auto shows = [](const char *words) { return find<QPlainTextEdit>()->toPlainText().contains(words); };
    if (step == 0 && shows("A share costs")) {
        puts("the saved chat is shown");
        QApplication::quit();
    } else if (step == 0) {
        type("What does it cost?");
        step++;
    } else if (step == 1 && find<QMessageBox>()) {
        find<QMessageBox>()->button(QMessageBox::Yes)->click();
        step++;
    } else if (step == 2 && !shows("[ACME.US costs")) {
        ticks_while_tool_ran++;
    } else if (step == 2 && shows("A share costs $48.20.")) {
        CHECK(ticks_while_tool_ran > 1);
        type("And now?");
        find<QPushButton>()->click();
        step++;
    } else if (step == 3 && shows("(the answer is not whole)")) {
        puts("approved, answered and stopped");
        QApplication::quit();
    }
}

static void play_user() {
    auto *timer = new QTimer(qApp);
    QObject::connect(timer, &QTimer::timeout, take_step);
    QMetaObject::invokeMethod(
        timer, [timer] { timer->start(10); }, Qt::QueuedConnection);
}

Q_COREAPP_STARTUP_FUNCTION(play_user)
